/* Runs a script that indexes the words of a file, again and again: FILE REPEATS. */
#include "../suites/open/driver.h"
#include "duktape.h"

static const char SCRIPT[] =
    "(function (text) {"
    "  var index = Object.create(null), digest = 0;"
    "  text.split('\\n').forEach(function (line, number) {"
    "    (line.match(/[A-Za-z]+/g) || []).forEach(function (word) {"
    "      word = word.toLowerCase();"
    "      (index[word] = index[word] || []).push(number);"
    "      for (var i = 0; i < word.length; i++) digest = (digest * 31 + word.charCodeAt(i)) | 0;"
    "    });"
    "  });"
    "  return digest + ' ' + Object.keys(JSON.parse(JSON.stringify(index))).length;"
    "})";

int main(int argc, char **argv) {
    CHECK(argc == 3);
    size_t size;
    duk_context *context = duk_create_heap_default();
    char *text = read_file(argv[1], &size);
    for (int left = atoi(argv[2]); left > 0; left--) {
        duk_eval_string(context, SCRIPT);
        duk_push_string(context, text);
        duk_call(context, 1);
    }
    puts(duk_to_string(context, -1));
    duk_destroy_heap(context);
    return 0;
}
