/* Builds a word graph of a file's words, and completes their prefixes: FILE BYTES PREFIX. */
#include <map>
#include <sstream>
#include <string>

#include "dawgdic/completer.h"
#include "dawgdic/dawg-builder.h"
#include "dawgdic/dictionary-builder.h"
#include "dawgdic/guide-builder.h"
#include "driver.h"

int main(int argc, char **argv) {
    CHECK(argc == 4);
    size_t size;
    const char *data = (const char *)read_file(argv[1], &size);
    std::istringstream text(std::string(data, strnlen(data, smaller(size, atoi(argv[2])))));
    std::map<std::string, int> uses;
    for (std::string word; text >> word;) uses[word]++;

    dawgdic::DawgBuilder builder;
    for (const auto &[word, count] : uses) CHECK(builder.Insert(word.c_str(), count));
    dawgdic::Dawg graph;
    dawgdic::Dictionary dictionary;
    dawgdic::Guide guide;
    CHECK(builder.Finish(&graph) && dawgdic::DictionaryBuilder::Build(graph, &dictionary));
    CHECK(dawgdic::GuideBuilder::Build(graph, dictionary, &guide));

    uint64_t sum = 0;
    dawgdic::Completer completer(dictionary, guide);
    for (const auto &[word, count] : uses) {
        CHECK(dictionary.Find(word.c_str()) == count && !dictionary.Contains((word + " ").c_str()));
        dawgdic::BaseType index = dictionary.root();
        CHECK(dictionary.Follow(word.substr(0, atoi(argv[3])).c_str(), &index));
        completer.Start(index);
        for (int left = 20; left > 0 && completer.Next(); left--) sum = sum * 31 + completer.value();
    }
    print_digest("completions", &sum, sizeof sum);
}
