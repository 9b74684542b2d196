/* Compresses a file at four levels and restores it, again and again: FILE REPEATS. */
#include "../suites/open/driver.h"
#include "zstd.h"

int main(int argc, char **argv) {
    CHECK(argc == 3);
    size_t size;
    char *data = read_file(argv[1], &size);
    char *packed = allocate(ZSTD_compressBound(size)), *restored = allocate(size);
    for (int level = 1; level <= 8; level *= 2) {
        size_t length = 0;
        for (int left = atoi(argv[2]); left > 0; left--) {
            length = ZSTD_compress(packed, ZSTD_compressBound(size), data, size, level);
            CHECK(ZSTD_decompress(restored, size, packed, length) == size);
        }
        CHECK(memcmp(data, restored, size) == 0);
        print_digest("packed", packed, length);
    }
    return 0;
}
