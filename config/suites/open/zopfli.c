/* Compresses the start of a file to stdout: FILE BYTES gzip|zlib|deflate ITERATIONS MOST_BLOCKS. */
#include "driver.h"
#include "zopfli.h"

int main(int argc, char **argv) {
    CHECK(argc == 6);
    size_t size, packed_size = 0;
    unsigned char *data = read_file(argv[1], &size), *packed = NULL;
    ZopfliFormat format = !strcmp(argv[3], "gzip")   ? ZOPFLI_FORMAT_GZIP
                          : !strcmp(argv[3], "zlib") ? ZOPFLI_FORMAT_ZLIB
                                                     : ZOPFLI_FORMAT_DEFLATE;
    ZopfliOptions options;
    ZopfliInitOptions(&options);
    options.numiterations = atoi(argv[4]);
    options.blocksplittingmax = atoi(argv[5]);
    options.blocksplitting = options.blocksplittingmax > 1;
    ZopfliCompress(&options, format, data, smaller(size, atoi(argv[2])), &packed, &packed_size);
    fwrite(packed, 1, packed_size, stdout);
    return 0;
}
