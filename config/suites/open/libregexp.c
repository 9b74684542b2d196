/* Finds all matches of JavaScript regular expressions in the start of a file: FILE BYTES FLAGS. */
#include "driver.h"
#include "libregexp.h"

static const char *const patterns[] = {
    "\\b[A-Z]\\w+", "(\\d+)\\.(\\d+)", "^\\s*(?:#|//|\\*).*$", "\"(?:[^\"\\\\\\n]|\\\\.)*\"", "(\\w+)\\s+\\1\\b",
    "the|and|of|return", "\\w+(?=\\()", "(?<name>[a-f0-9]{4,8})", "(?<![a-z])i[sft]\\b", "<.+?>", "(unclosed",
};

int lre_check_stack_overflow(void *opaque, size_t size) { return 0; }
void *lre_realloc(void *opaque, void *memory, size_t size) { return realloc(memory, size); }

int main(int argc, char **argv) {
    CHECK(argc == 4);
    size_t size;
    const uint8_t *text = read_file(argv[1], &size);
    size = smaller(size, atoi(argv[2]));
    for (size_t i = 0; i < COUNT(patterns); i++) {
        char error[64];
        int length, matches = 0;
        uint8_t *found[16];
        uint8_t *code = lre_compile(&length, error, sizeof error, patterns[i], strlen(patterns[i]), atoi(argv[3]), 0);
        for (size_t at = 0; code && at < size && lre_exec(found, code, text, at, size, 0, 0) == 1; matches++)
            at = found[1] - text + (found[1] == found[0]);
        printf("%d\n", matches);
        free(code);
    }
}
