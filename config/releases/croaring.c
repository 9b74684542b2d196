/* Fills sets of several densities, then combines, probes and walks each pair: SEED SETS. */
#include "../suites/open/driver.h"
#include "roaring.h"

static bool add_up(uint32_t value, void *sum) {
    *(uint64_t *)sum += value;
    return true;
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    random_state = atoi(argv[1]);
    int count = atoi(argv[2]);
    roaring_bitmap_t **sets = allocate(count * sizeof *sets);
    for (int i = 0; i < count; i++) {
        sets[i] = roaring_bitmap_create();
        for (int left = 1000 << i % 7; left > 0; left--) roaring_bitmap_add(sets[i], random_below(1 << 19));
        for (int left = i % 3 * 20; left > 0; left--) {
            uint32_t start = random_below(1 << 20);
            roaring_bitmap_add_range(sets[i], start, start + 3000);
        }
        roaring_bitmap_run_optimize(sets[i]);
    }
    uint64_t sum = 0;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            roaring_bitmap_t *both = roaring_bitmap_and(sets[i], sets[j]);
            roaring_bitmap_t *either = roaring_bitmap_or(sets[i], sets[j]);
            roaring_iterate(both, add_up, &sum);
            for (uint32_t value = 0; value < 1 << 20; value += 997) sum += roaring_bitmap_contains(either, value);
            roaring_bitmap_free(both);
            roaring_bitmap_free(either);
        }
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
