/* Counts the kinds of token on standard input, and the different words. */
#include <stdio.h>

int remember(const char *word);

static int is_letter(int c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

int main(void) {
  char word[32];
  int length = 0, different = 0, lines = 0, depth = 0, deepest = 0, other = 0, c;
  while ((c = fgetc(stdin)) != EOF) {
    if (is_letter(c)) {
      if (length < 31) word[length++] = c;
      continue;
    }
    if (length) {
      word[length] = 0;
      different += remember(word);
      length = 0;
    }
    switch (c) {
      case '\n': lines++; break;
      case '(':
      case '{':
        if (++depth > deepest) deepest = depth;
        break;
      case ')':
      case '}': depth--; break;
      case ' ': break;
      default: other++;
    }
  }
  printf("%d words, %d lines, depth %d, %d other\n", different, lines, deepest, other);
  return 0;
}
