/* Builds a trie of a file's words, stores it, loads it and searches it: FILE TRIES ORDER. */
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "driver.h"
#include "marisa/iostream.h"
#include "marisa/trie.h"

/* Loading a stream that ends early throws. */
static bool loads(const std::string &bytes, marisa::Trie &trie) {
    try {
        std::istringstream stream(bytes);
        stream >> trie;
        return true;
    } catch (const marisa::Exception &) {
        return false;
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    size_t size;
    const char *data = (const char *)read_file(argv[1], &size);
    std::istringstream text(std::string(data, smaller(size, 40000)));
    std::map<std::string, int> uses;
    for (std::string word; text >> word;) uses[word]++;

    marisa::Keyset keys;
    for (const auto &[word, count] : uses) keys.push_back(word.data(), word.size(), count);
    marisa::Trie built, trie;
    built.build(keys, atoi(argv[2]) | (*argv[3] == 'l' ? MARISA_LABEL_ORDER : MARISA_WEIGHT_ORDER));
    std::ostringstream stored;
    stored << built;
    for (int part = 1; part <= 8; part++)
        CHECK(loads(stored.str().substr(0, stored.str().size() * part / 8), trie) == (part == 8));

    std::vector<size_t> found;
    marisa::Agent agent;
    for (const auto &[word, count] : uses) {
        agent.set_query(word.data(), word.size());
        CHECK(trie.lookup(agent));
        agent.set_query(agent.key().id());
        trie.reverse_lookup(agent);
        CHECK(word == std::string(agent.key().ptr(), agent.key().length()));
        agent.set_query(word.data(), word.size());
        while (trie.common_prefix_search(agent)) found.push_back(agent.key().id());
        agent.set_query(word.data(), smaller(word.size(), 4));
        while (count > 1 && trie.predictive_search(agent)) found.push_back(agent.key().id());
    }
    print_digest("found", found.data(), found.size() * sizeof(size_t));
    return 0;
}
