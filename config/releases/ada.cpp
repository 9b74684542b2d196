/* Parses seeded URLs, resolves others against them, and edits their parts: SEED URLS ROUNDS. */
#include <string>
#include <vector>

#include "ada.h"
#include "text.h"

static std::string path() {
    text_size = 0;
    for (int left = random_below(5); left > 0; left--) {
        say_word();
        say(random_below(6) ? "/" : "/../a b/");
    }
    if (random_below(3) == 0) say("?page=%u&sort=up#top", random_below(100));
    return {text, text_size};
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    random_state = atoi(argv[1]);
    const char *starts[] = {"https://example.com/", "https://www.Example.org:443/", "http://192.0.2.7:8080/",
                            "https://user:secret@example.net/", "http://[2001:db8::1]/", "file:///", "https://a b/"};
    std::vector<std::pair<std::string, std::string>> urls;
    for (int left = atoi(argv[2]); left > 0; left--) {
        std::string start = starts[random_below(2) ? 0 : random_below(COUNT(starts))];
        urls.emplace_back(start + path(), "");
        urls.back().second = path();
    }
    std::string all;
    for (int left = atoi(argv[3]); left > 0; left--) {
        all.clear();
        for (const auto &[absolute, relative] : urls) {
            auto base = ada::parse<ada::url_aggregator>(absolute);
            if (!base) continue;
            auto url = ada::parse<ada::url_aggregator>(relative, &*base);
            CHECK(url);
            ada::url_search_params query(url->get_search());
            query.set("page", "1");
            url->set_search(query.to_string());
            all += url->get_href();
        }
    }
    print_digest("urls", all.data(), all.size());
}
