/* Seeded text for the parsers to read. */
#include <stdarg.h>

#include "../suites/open/driver.h"

static char text[1 << 22];
static size_t text_size;

static inline void say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    text_size += vsnprintf(text + text_size, sizeof text - text_size, format, values);
    va_end(values);
    CHECK(text_size < sizeof text);
}

static inline void say_word(void) {
    for (int left = 2 + random_below(10); left > 0; left--) say("%c", 'a' + random_below(26));
}

/* An object or an array of `members` values, with more of them nested up to `depth` deep. */
static inline void say_json(int members, int depth) {
    int is_object = random_below(3);
    say(is_object ? "{" : "[");
    for (int member = 0; member < members; member++) {
        say(member ? ", " : "");
        if (is_object) say("\""), say_word(), say("\": ");
        int kind = random_below(depth ? 12 : 9), number = random_below(1000000);
        if (kind < 3) say("\""), say_word(), say(number % 9 ? " " : "\\n\\u00e9"), say_word(), say("\"");
        else if (kind < 6) say("%d", number >> number % 16);
        else if (kind < 8) say("%.*f", 1 + number % 7, (number - 200000) / 997.0);
        else if (kind < 9) say(number % 3 ? "true" : number % 2 ? "false" : "null");
        else say_json(number % 9, depth - 1);
    }
    say(is_object ? "}" : "]");
}
