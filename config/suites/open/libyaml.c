/* Loads seeded YAML documents, of which some are damaged, and emits them again: SEED DOCUMENTS DEPTH WIDTH. */
#include "driver.h"
#include "yaml.h"

static char text[1 << 20], *end;
static unsigned char emitted[1 << 21];

static void scalar(void) {
    static const char *const forms[] = {"%u", "word%u", "\"tab\\t%u\"", "'it''s %u'", "plain text of %u words",
                                        "!!str %u", "0.%u", "caf\xc3\xa9 %u"};
    const char *form = forms[random_below(COUNT(forms))];
    end += sprintf(end, form, random_below(5000));
}

static void node(int depth, int indent) {
    int kind = depth ? random_below(6) : 5, items = 1 + random_below(5);
    if (kind < 3) {
        for (int item = 0; item < items; item++) {
            end += sprintf(end, kind ? "\n%*skey%d: " : "\n%*s- ", indent, "", item);
            node(depth - 1, indent + 2);
        }
    } else if (kind == 3) {
        for (int item = 0; item < items; item++) end += sprintf(end, item ? ", " : "["), scalar();
        end += sprintf(end, "] # a list");
    } else if (kind == 4 && indent) {
        end += sprintf(end, "|\n%*sone line\n%*sand another", indent, "", indent, "");
    } else {
        scalar();
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 5);
    random_state = atoi(argv[1]);
    size_t total = 0, size = 0;
    for (int left = atoi(argv[2]); left > 0; left--) {
        end = text + sprintf(text, "--- ");
        node(atoi(argv[3]), 0);
        if (left % 50 == 0) text[(end - text) / 2] = '"';
        yaml_parser_t parser;
        yaml_emitter_t emitter;
        yaml_document_t document;
        CHECK(yaml_parser_initialize(&parser) && yaml_emitter_initialize(&emitter));
        yaml_parser_set_input_string(&parser, (unsigned char *)text, end - text);
        yaml_emitter_set_output_string(&emitter, emitted, sizeof emitted, &size);
        yaml_emitter_set_width(&emitter, atoi(argv[4]));
        if (yaml_parser_load(&parser, &document)) CHECK(yaml_emitter_dump(&emitter, &document));
        total += size;
        yaml_emitter_delete(&emitter);
        yaml_parser_delete(&parser);
    }
    printf("%zu\n", total);
    print_digest("last", emitted, size);
}
