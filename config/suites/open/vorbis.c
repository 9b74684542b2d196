/* Decodes part of an Ogg Vorbis file through one of the interfaces: FILE MODE CHANNELS START FRAMES. */
#include "driver.h"
#define STB_VORBIS_HEADER_ONLY
#include "stb_vorbis.c"

enum { CHUNK = 1000, MOST_CHANNELS = 6, PACKET = 700 };

/* Feeds the decoder by hand. After the headers it jumps to byte `start`, and has to find the next page. */
static void push(const unsigned char *data, int size, int start, int frames) {
    int at, error, window = PACKET;
    stb_vorbis *decoder;
    while (!(decoder = stb_vorbis_open_pushdata(data, window, &at, &error, NULL))) {
        CHECK(error == VORBIS_need_more_data && window < size);
        window = smaller(window * 2, size);
    }
    if (start) {
        stb_vorbis_flush_pushdata(decoder);
        at = start;
    }
    for (window = PACKET; frames > 0 && at + window <= size;) {
        float **samples;
        int n, used = stb_vorbis_decode_frame_pushdata(decoder, data + at, window, NULL, &samples, &n);
        window = used ? PACKET : window + PACKET;
        at += used;
        frames -= n;
        if (n) print_digest("push", samples[0], n * sizeof(float));
    }
    stb_vorbis_close(decoder);
}

static void pull(stb_vorbis *decoder, const char *mode, int channels, int start, int frames) {
    static float floats[CHUNK * MOST_CHANNELS];
    static short shorts[CHUNK * MOST_CHANNELS];
    short *planes[MOST_CHANNELS];
    CHECK(decoder && channels <= MOST_CHANNELS);
    for (int c = 0; c < channels; c++) planes[c] = shorts + c * CHUNK;
    unsigned length = stb_vorbis_stream_length_in_samples(decoder);
    printf("%u frames at %u Hz\n", length, stb_vorbis_get_info(decoder).sample_rate);
    if (start) CHECK(stb_vorbis_seek(decoder, start));
    for (int n = 1; frames > 0 && n > 0; frames -= n) {
        if (!strcmp(mode, "scrub")) CHECK(stb_vorbis_seek(decoder, random_below(length)));
        if (!strcmp(mode, "float")) {
            n = stb_vorbis_get_samples_float_interleaved(decoder, channels, floats, CHUNK * channels);
            print_digest(mode, floats, n * channels * sizeof *floats);
            continue;
        }
        n = !strcmp(mode, "planar")
                ? stb_vorbis_get_samples_short(decoder, channels, planes, CHUNK)
                : stb_vorbis_get_samples_short_interleaved(decoder, channels, shorts, CHUNK * channels);
        print_digest(mode, shorts, CHUNK * channels * sizeof *shorts);
    }
    stb_vorbis_close(decoder);
}

int main(int argc, char **argv) {
    CHECK(argc == 6);
    size_t size;
    unsigned char *data = read_file(argv[1], &size);
    const char *mode = argv[2];
    int channels = atoi(argv[3]), start = atoi(argv[4]), frames = atoi(argv[5]), error;
    random_state = start;
    if (!strcmp(mode, "push"))
        push(data, size, start, frames);
    else if (!strcmp(mode, "file"))
        pull(stb_vorbis_open_filename(argv[1], &error, NULL), mode, channels, start, frames);
    else
        pull(stb_vorbis_open_memory(data, size, &error, NULL), mode, channels, start, frames);
    return 0;
}
