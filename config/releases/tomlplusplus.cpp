/* Parses a TOML document and writes it again: SEED TABLES REPEATS. */
#include <sstream>

#include "text.h"
#include "toml.hpp"

static void say_value(int depth) {
    int kind = random_below(depth ? 8 : 7), number = random_below(100000);
    if (kind < 3) say("\""), say_word(), say(" "), say_word(), say("\"");
    else if (kind < 5) say("%d", number);
    else if (kind < 6) say("%.3f", number / 97.0);
    else if (kind < 7) say(number % 2 ? "true" : "2001-02-03T04:05:06Z");
    else say("["), say_value(depth - 1), say(", "), say_value(depth - 1), say("]");
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    random_state = atoi(argv[1]);
    for (int table = atoi(argv[2]); table > 0; table--) {
        say("\n# "), say_word(), say("\n["), say_word(), say("_%d]\n", table);
        for (int key = random_below(12); key > 0; key--) say_word(), say("_%d = ", key), say_value(2), say("\n");
    }
    for (int left = atoi(argv[3]); left > 0; left--) {
        std::ostringstream stream;
        stream << toml::parse(std::string_view(text, text_size));
        if (left == 1) print_digest("written", stream.str().data(), stream.str().size());
    }
    return 0;
}
