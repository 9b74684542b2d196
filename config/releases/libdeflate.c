/* Compresses a file at three levels and restores it, again and again: FILE REPEATS. */
#include "../suites/open/driver.h"
#include "libdeflate.h"

int main(int argc, char **argv) {
    CHECK(argc == 3);
    size_t size, length = 0;
    char *data = read_file(argv[1], &size);
    char *packed = allocate(2 * size), *restored = allocate(size);
    struct libdeflate_decompressor *reader = libdeflate_alloc_decompressor();
    for (int level = 1; level <= 9; level += 4) {
        struct libdeflate_compressor *writer = libdeflate_alloc_compressor(level);
        for (int left = atoi(argv[2]); left > 0; left--) {
            length = libdeflate_gzip_compress(writer, data, size, packed, 2 * size);
            CHECK(libdeflate_gzip_decompress(reader, packed, length, restored, size, NULL) == 0);
        }
        CHECK(memcmp(data, restored, size) == 0);
        print_digest("packed", packed, length);
        libdeflate_free_compressor(writer);
    }
    return 0;
}
