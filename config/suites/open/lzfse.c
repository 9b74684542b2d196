/* Compresses a file in pieces and expands each again: FILE PIECE ROUNDS. Small pieces take another codec, LZVN. */
#include "driver.h"
#include "lzfse.h"

int main(int argc, char **argv) {
    CHECK(argc == 4);
    size_t size, piece = atoi(argv[2]), total = 0;
    const uint8_t *data = read_file(argv[1], &size);
    uint8_t *packed = allocate(2 * piece + 100), *unpacked = allocate(piece + 1);
    void *encoding = allocate(lzfse_encode_scratch_size()), *decoding = allocate(lzfse_decode_scratch_size());
    for (int left = atoi(argv[3]); left > 0; left--) {
        for (size_t at = 0; at < size; at += piece) {
            size_t length = smaller(piece, size - at);
            size_t used = lzfse_encode_buffer(packed, 2 * piece + 100, data + at, length, encoding);
            CHECK(lzfse_decode_buffer(unpacked, piece + 1, packed, used, decoding) == length);
            CHECK(memcmp(unpacked, data + at, length) == 0);
            total += used;
        }
    }
    printf("%zu\n", total);
}
