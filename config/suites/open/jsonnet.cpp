/* Formats random Jsonnet documents, of which some are cut short, and then a file: SEED DOCUMENTS DEPTH INDENT [FILE]. */
#include "driver.h"
#include "formatter.h"
#include "parser.h"

using namespace jsonnet::internal;

static std::string word() {
    std::string text = "w";
    for (int left = random_below(20); left > 0; left--) text += char('a' + random_below(26));
    return text;
}

/* In a form, W stands for a word, N for a number and E for another expression. */
static std::string expression(int depth) {
    static const char *const forms[] = {
        "W", "N", "'W W'", "\"W\\nW\"", "self.W", "true", "[E, E, E]", "{\nW: E,\n// W\n'W':: E\n}", "E + N * (E)",
        "W(E, W=E)", "(if E then\nE else E)", "(local W = E;\nE)", "[E for W in E]", "(function(W, W) E)", "W[E]"};
    std::string text;
    for (const char *form = forms[random_below(depth ? COUNT(forms) : 6)]; *form; form++) {
        if (*form == 'W') text += word();
        else if (*form == 'N') text += std::to_string(random_below(5000));
        else if (*form == 'E') text += expression(depth - 1);
        else text += *form;
    }
    return text;
}

static std::string formatted(const std::string &text, const FmtOpts &options) {
    try {
        Allocator allocator;
        Tokens tokens = jsonnet_lex("input", text.c_str());
        AST *tree = jsonnet_parse(&allocator, tokens);
        return jsonnet_fmt(tree, tokens.front().fodder, options);
    } catch (const StaticError &error) {
        return error.toString();
    }
}

int main(int argc, char **argv) {
    CHECK(argc >= 5);
    random_state = atoi(argv[1]);
    FmtOpts options;
    options.indent = atoi(argv[4]);
    std::string all;
    for (int left = atoi(argv[2]); left > 0; left--) {
        std::string text = expression(atoi(argv[3]));
        all += formatted(left % 7 ? text : text.substr(0, text.size() / 2), options);
    }
    size_t size;
    if (argc > 5) all += formatted((const char *)read_file(argv[5], &size), options);
    print_digest("formatted", all.data(), all.size());
    return 0;
}
