/* A set of short strings, by open addressing. */
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 256 };
static char slots[SLOTS][32];

static unsigned hash(const char *word) {
  unsigned value = 0;
  while (*word) value = value * 33 + *word++;
  return value;
}

/* Returns 1 if the word is new. */
int remember(const char *word) {
  unsigned start = hash(word);
  for (int step = 0; step < SLOTS; step++) {
    char *slot = slots[(start + step) % SLOTS];
    if (!*slot) {
      strcpy(slot, word);
      return 1;
    }
    if (!strcmp(slot, word)) return 0;
  }
  abort();
}
