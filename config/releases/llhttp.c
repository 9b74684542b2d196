/* Parses a stream of HTTP requests: SEED REQUESTS REPEATS. */
#include "llhttp.h"
#include "text.h"

static const char *const METHODS[] = {"GET", "GET", "GET", "POST", "PUT", "HEAD"};
static const char *const HEADERS[] = {"Accept", "Cookie", "User-Agent", "Referer", "Cache-Control"};
static unsigned long long spans, messages;

static int on_span(llhttp_t *parser, const char *at, size_t size) {
    spans = spans * 31 + size;
    return 0;
}

static int on_message(llhttp_t *parser) {
    messages++;
    return 0;
}

static void say_request(void) {
    const char *method = METHODS[random_below(COUNT(METHODS))];
    say("%s ", method);
    for (int left = 1 + random_below(4); left > 0; left--) say("/"), say_word();
    if (random_below(2)) say("?"), say_word(), say("="), say_word();
    say(" HTTP/1.1\r\nHost: "), say_word(), say("\r\n");
    for (int left = random_below(7); left > 0; left--)
        say("%s: ", HEADERS[random_below(COUNT(HEADERS))]), say_word(), say("; "), say_word(), say("\r\n");
    if (random_below(2)) say("Connection: keep-alive\r\n");
    int size = 1 + random_below(200);
    if (method[0] != 'P') say("\r\n");
    else if (size % 3) say("Content-Length: %d\r\n\r\n%*s", size, size, "");
    else say("Transfer-Encoding: chunked\r\n\r\n%x\r\n%*s\r\n0\r\n\r\n", size, size, "");
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    random_state = atoi(argv[1]);
    for (int left = atoi(argv[2]); left > 0; left--) say_request();
    llhttp_settings_t settings;
    llhttp_settings_init(&settings);
    settings.on_url = settings.on_header_field = settings.on_header_value = settings.on_body = on_span;
    settings.on_message_complete = on_message;
    for (int left = atoi(argv[3]); left > 0; left--) {
        llhttp_t parser;
        llhttp_init(&parser, HTTP_REQUEST, &settings);
        for (size_t at = 0; at < text_size; at += 1460)
            CHECK(llhttp_execute(&parser, text + at, smaller(1460, text_size - at)) == HPE_OK);
    }
    printf("%llu %llx\n", messages, spans);
    return 0;
}
