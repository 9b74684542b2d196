/* Parses a JSON document and writes it, compact and indented: SEED MEMBERS REPEATS. */
#include "rapidjson/document.h"
#include "rapidjson/prettywriter.h"
#include "text.h"

using namespace rapidjson;

template <class Writer> static void write(const Document &document, StringBuffer &buffer) {
    Writer writer(buffer);
    CHECK(document.Accept(writer));
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    random_state = atoi(argv[1]);
    say_json(atoi(argv[2]), 4);
    for (int left = atoi(argv[3]); left > 0; left--) {
        Document document;
        CHECK(!document.Parse(text).HasParseError());
        StringBuffer buffer;
        if (left % 2) write<PrettyWriter<StringBuffer>>(document, buffer);
        else write<Writer<StringBuffer>>(document, buffer);
        if (left <= 2) print_digest("written", buffer.GetString(), buffer.GetSize());
    }
    return 0;
}
