/* Compresses the start of a file with PPMd and expands it again: FILE BYTES ORDER KILOBYTES. */
#include "Ppmd7.h"
#include "driver.h"

static Byte *cursor;
static void put(const IByteOut *stream, Byte byte) { *cursor++ = byte; }
static Byte get(const IByteIn *stream) { return *cursor++; }

int main(int argc, char **argv) {
    CHECK(argc == 5);
    size_t size;
    const Byte *data = read_file(argv[1], &size);
    size = smaller(size, atoi(argv[2]));
    Byte *packed = cursor = allocate(2 * size + 100);
    IAlloc allocator = {malloc, free};
    static CPpmd7 model;
    Ppmd7_Construct(&model);
    CHECK(Ppmd7_Alloc(&model, atoi(argv[4]) << 10, &allocator));

    CPpmd7z_RangeEnc encoder = {.Stream = &(IByteOut){put}};
    Ppmd7_Init(&model, atoi(argv[3]));
    Ppmd7z_RangeEnc_Init(&encoder);
    for (size_t at = 0; at < size; at++) Ppmd7_EncodeSymbol(&model, &encoder, data[at]);
    Ppmd7z_RangeEnc_FlushData(&encoder);
    print_digest("packed", packed, cursor - packed);

    CPpmd7z_RangeDec decoder = {.Stream = &(IByteIn){get}};
    cursor = packed;
    Ppmd7_Init(&model, atoi(argv[3]));
    CHECK(Ppmd7z_RangeDec_Init(&decoder));
    for (size_t at = 0; at < size; at++) CHECK(Ppmd7_DecodeSymbol(&model, &decoder) == data[at]);
    Ppmd7_Free(&model, &allocator);
}
