/* sort COUNT SEED: quicksort with insertion sort for short ranges. */
#include <stdio.h>
#include <stdlib.h>

static void swap(int *a, int *b) {
  int kept = *a;
  *a = *b;
  *b = kept;
}

static void insertion_sort(int *items, int count) {
  for (int i = 1; i < count; i++)
    for (int j = i; j > 0 && items[j - 1] > items[j]; j--) swap(&items[j - 1], &items[j]);
}

void quicksort(int *items, int count) {
  if (count < 8) {
    insertion_sort(items, count);
    return;
  }
  int smaller = 0;
  for (int i = 1; i < count; i++)
    if (items[i] < items[0]) swap(&items[++smaller], &items[i]);
  swap(&items[0], &items[smaller]);
  quicksort(items, smaller);
  quicksort(items + smaller + 1, count - smaller - 1);
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int count = atoi(argv[1]);
  unsigned state = atoi(argv[2]), digest = 0;
  int *items = malloc(count * sizeof *items);
  if (!items) return 1;
  for (int i = 0; i < count; i++) items[i] = (state = state * 1103515245 + 12345) >> 16;
  quicksort(items, count);
  for (int i = 0; i < count; i++) digest = digest * 31 + items[i];
  printf("%u\n", digest);
  return 0;
}
