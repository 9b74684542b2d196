/* Compresses and restores a file whole, as linked blocks and to a fixed size: FILE LEVEL BLOCK. */
#include "driver.h"
#include "lz4.h"
#include "lz4hc.h"

static char *data, *packed, *restored;
static int size, capacity;
static int level; /* Positive: the level of LZ4HC. Negative: the acceleration of plain LZ4. */

static void compare(int length) {
    CHECK(memcmp(data, restored, length) == 0);
    memset(restored, 0, length);
}

static void whole(void) {
    int n = level > 0 ? LZ4_compress_HC(data, packed, size, capacity, level)
                      : LZ4_compress_fast(data, packed, size, capacity, -level);
    print_digest("whole", packed, n);
    CHECK(LZ4_decompress_safe(packed, restored, n, size) == size);
    compare(size);
    CHECK(LZ4_decompress_safe_partial(packed, restored, n, size / 3, size) == size / 3);
    compare(size / 3);
}

/* The dictionary is a copy of the file's end, so matches reach outside the buffer. */
static void linked(int block) {
    int known = smaller(block, size / 4);
    char *dictionary = memcpy(allocate(known), data + size - known, known);
    LZ4_stream_t *fast = LZ4_createStream();
    LZ4_streamHC_t *high = LZ4_createStreamHC();
    LZ4_streamDecode_t *reader = LZ4_createStreamDecode();
    if (level > 0) {
        LZ4_resetStreamHC_fast(high, level);
        LZ4_loadDictHC(high, dictionary, known);
    } else {
        LZ4_loadDict(fast, dictionary, known);
    }
    LZ4_setStreamDecode(reader, dictionary, known);
    for (int at = 0; at < size; at += block) {
        int length = smaller(block, size - at);
        int n = level > 0 ? LZ4_compress_HC_continue(high, data + at, packed, length, capacity)
                          : LZ4_compress_fast_continue(fast, data + at, packed, length, capacity, -level);
        print_digest("block", packed, n);
        CHECK(LZ4_decompress_safe_continue(reader, packed, restored + at, n, length) == length);
    }
    compare(size);
    LZ4_freeStream(fast);
    LZ4_freeStreamHC(high);
    LZ4_freeStreamDecode(reader);
}

static void fill(int room) {
    int taken = size;
    int n = level > 0 ? LZ4_compress_HC_destSize(allocate(LZ4_sizeofStateHC()), data, packed, &taken, room, level)
                      : LZ4_compress_destSize(data, packed, &taken, room);
    print_digest("filled", packed, n);
    CHECK(LZ4_decompress_safe(packed, restored, n, size) == taken);
    compare(taken);
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    size_t file_size;
    data = read_file(argv[1], &file_size);
    size = file_size;
    level = atoi(argv[2]);
    capacity = LZ4_compressBound(size);
    packed = allocate(capacity);
    restored = allocate(size);
    whole();
    linked(atoi(argv[3]));
    fill(size / 8);
    return 0;
}
