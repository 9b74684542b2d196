/* Parses a JSON document and writes it, compact and indented: SEED MEMBERS REPEATS. */
#include "text.h"
#include "yyjson.h"

int main(int argc, char **argv) {
    CHECK(argc == 4);
    random_state = atoi(argv[1]);
    say_json(atoi(argv[2]), 4);
    for (int left = atoi(argv[3]); left > 0; left--) {
        yyjson_doc *document = yyjson_read(text, text_size, 0);
        CHECK(document);
        size_t size;
        char *written = yyjson_write(document, left % 2 ? YYJSON_WRITE_PRETTY : 0, &size);
        if (left <= 2) print_digest("written", written, size);
        free(written);
        yyjson_doc_free(document);
    }
    return 0;
}
