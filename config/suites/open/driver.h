/* What the drivers share: checks, file input, seeded numbers and a digest of results. */
#ifndef DRIVER_H
#define DRIVER_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(!!(condition), #condition)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline void check(int holds, const char *text) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", text);
        exit(1);
    }
}

static inline void *allocate(size_t size) {
    void *memory = calloc(size + 1, 1);
    CHECK(memory);
    return memory;
}

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* The bytes of a file, followed by a zero that `size` does not count. */
static inline void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    *size = ftell(file);
    rewind(file);
    void *data = allocate(*size);
    CHECK(fread(data, 1, *size, file) == *size);
    fclose(file);
    return data;
}

static uint64_t random_state = 1;

/* The next number in [0, limit). Call it once a statement: C leaves the order of operands open. */
static inline uint32_t random_below(uint32_t limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (random_state >> 33) % limit;
}

/* Prints a checksum. The loop takes whole words so that the library, not the driver, fills the profile. */
static inline void print_digest(const char *label, const void *data, size_t size) {
    uint64_t sum = 0, word;
    size_t at = 0;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)data + at, sizeof word);
        sum = (sum ^ sum >> 29) * 1000003 + word;
    }
    word = 0;
    memcpy(&word, (const char *)data + at, size - at);
    printf("%s %zu %016llx\n", label, size, (unsigned long long)(sum + word));
}

#endif
