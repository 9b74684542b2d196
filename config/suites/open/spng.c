/* Decodes a PNG to several formats: FILE, or SIDE COLOUR_TYPE DEPTH INTERLACE LEVEL to paint and encode one first. */
#include "driver.h"
#include "spng.h"

#define OK(call) check((call) == SPNG_OK, #call)

/* Deflate branches on table entries that it never wrote, so the encoder gets zeroed memory. */
static struct spng_alloc zeroing = {allocate, realloc, calloc, free};

/* Bands of gradient, flat colour and noise, so that rows choose different filters. */
static unsigned char *paint(size_t row_size, size_t rows) {
    unsigned char *image = allocate(row_size * rows), *byte = image;
    for (size_t y = 0, band = 0; y < rows; y++) {
        if (y % 6 == 0) band = random_below(4);
        for (size_t x = 0; x < row_size; x++)
            *byte++ = band == 0 ? x + 3 * y : band == 1 ? x / 24 * 40 : band == 2 ? x * y / 16 : y + random_below(24);
    }
    return image;
}

static void *encode(struct spng_ihdr header, int level, size_t *size) {
    static const int channels[] = {1, 0, 3, 1, 2, 0, 4};
    static char comment[] = "Bands of gradient, bands of flat colour and bands of noise.";
    spng_ctx *ctx = spng_ctx_new2(&zeroing, SPNG_CTX_ENCODER);
    OK(spng_set_option(ctx, SPNG_ENCODE_TO_BUFFER, 1));
    OK(spng_set_option(ctx, SPNG_IMG_COMPRESSION_LEVEL, level));
    OK(spng_set_ihdr(ctx, &header));
    if (header.color_type == SPNG_COLOR_TYPE_INDEXED) {
        struct spng_plte palette = {.n_entries = 1 << header.bit_depth};
        for (unsigned i = 0; i < palette.n_entries; i++)
            palette.entries[i] = (struct spng_plte_entry){i, i * 7, 255 - i, 0};
        OK(spng_set_plte(ctx, &palette));
    }
    if (level % 2 && header.color_type < SPNG_COLOR_TYPE_GRAYSCALE_ALPHA)
        OK(spng_set_trns(ctx, &(struct spng_trns){.n_type3_entries = 2}));
    if (level % 3 == 0) OK(spng_set_gama(ctx, 0.5));
    struct spng_text text = {.keyword = "Comment", .type = level % 2 ? SPNG_ZTXT : SPNG_TEXT,
                             .length = sizeof comment - 1, .text = comment};
    OK(spng_set_text(ctx, &text, 1));
    OK(spng_set_phys(ctx, &(struct spng_phys){2835, 2835, 1}));
    OK(spng_set_time(ctx, &(struct spng_time){2000, 1, 1, 0, 0, 0}));

    size_t row_size = (header.width * channels[header.color_type] * header.bit_depth + 7) / 8;
    unsigned char *image = paint(row_size, header.height);
    OK(spng_encode_image(ctx, image, row_size * header.height, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
    int error;
    void *png = spng_get_png_buffer(ctx, size, &error);
    OK(error);
    spng_ctx_free(ctx);
    return png;
}

static void decode(const void *png, size_t size, int format, int flags) {
    spng_ctx *ctx = spng_ctx_new(0);
    size_t image_size;
    OK(spng_set_png_buffer(ctx, png, size));
    OK(spng_decoded_image_size(ctx, format, &image_size));
    void *image = allocate(image_size);
    OK(spng_decode_image(ctx, image, image_size, format, flags));
    OK(spng_decode_chunks(ctx));
    print_digest("image", image, image_size);
    free(image);
    spng_ctx_free(ctx);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 || argc == 6);
    size_t size;
    void *png;
    if (argc == 2) {
        png = read_file(argv[1], &size);
    } else {
        int side = random_state = atoi(argv[1]);
        struct spng_ihdr header = {.width = side, .height = side, .color_type = atoi(argv[2]),
                                   .bit_depth = atoi(argv[3]), .interlace_method = atoi(argv[4])};
        png = encode(header, atoi(argv[5]), &size);
    }
    print_digest("png", png, size);
    decode(png, size, SPNG_FMT_PNG, 0);
    decode(png, size, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
    decode(png, size, size % 2 ? SPNG_FMT_RGB8 : SPNG_FMT_RGBA16, SPNG_DECODE_TRNS | SPNG_DECODE_GAMMA);
    return 0;
}
