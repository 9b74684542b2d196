/* Renders Markdown as HTML: FILE ROUNDS EXTENSIONS, the last of which is 0 or 1. */
#include "driver.h"
#include "html.h"

int main(int argc, char **argv) {
    CHECK(argc == 4);
    size_t size;
    const uint8_t *text = read_file(argv[1], &size);
    hoedown_extensions extensions = atoi(argv[3]) ? HOEDOWN_EXT_BLOCK | HOEDOWN_EXT_SPAN : 0;
    hoedown_buffer *html = hoedown_buffer_new(64), *quoted = hoedown_buffer_new(64);
    for (int left = atoi(argv[2]); left > 0; left--) {
        hoedown_renderer *renderer = hoedown_html_renderer_new(0, 3);
        hoedown_document *document = hoedown_document_new(renderer, extensions, 16);
        html->size = quoted->size = 0;
        hoedown_document_render(document, html, text, size);
        hoedown_html_smartypants(quoted, html->data, html->size);
        hoedown_document_free(document);
        hoedown_html_renderer_free(renderer);
    }
    print_digest("html", quoted->data, quoted->size);
}
