/* Counts a file's words in a double-array trie, deletes some, and lists the rest: FILE BYTES EVERY. */
#include <ctype.h>

#include "driver.h"
#include "trie.h"

static Bool add_up(const AlphaChar *word, TrieData count, void *sum) {
    *(uint64_t *)sum = *(uint64_t *)sum * 31 + count * alpha_char_strlen(word);
    return TRUE;
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    size_t size;
    const unsigned char *text = read_file(argv[1], &size);
    AlphaMap *alphabet = alpha_map_new();
    CHECK(alpha_map_add_range(alphabet, '0', '9') == 0 && alpha_map_add_range(alphabet, 'a', 'z') == 0);
    Trie *trie = trie_new(alphabet);
    AlphaChar word[64];
    for (size_t at = 0, length = 0, words = 0; at < smaller(size, atoi(argv[2])); at++) {
        if (isalnum(text[at]) && length < COUNT(word) - 1) {
            word[length++] = tolower(text[at]);
        } else if (length) {
            word[length] = 0, length = 0;
            TrieData count = 0;
            if (trie_retrieve(trie, word, &count) && ++words % atoi(argv[3]) == 0)
                CHECK(trie_delete(trie, word));
            else
                CHECK(trie_store(trie, word, count + 1));
        }
    }
    uint64_t sum = 0;
    trie_enumerate(trie, add_up, &sum);
    print_digest("words", &sum, sizeof sum);
    trie_free(trie);
}
