/* life SIZE STEPS SEED: Conway's game on a square with dead borders. */
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 64 };
static char cells[2][MOST][MOST];

static int neighbours(char board[MOST][MOST], int size, int row, int column) {
  int count = -board[row][column];
  for (int r = row - 1; r <= row + 1; r++)
    for (int c = column - 1; c <= column + 1; c++)
      if (r >= 0 && r < size && c >= 0 && c < size) count += board[r][c];
  return count;
}

int population(char board[MOST][MOST], int size) {
  int alive = 0;
  for (int row = 0; row < size; row++)
    for (int column = 0; column < size; column++) alive += board[row][column];
  return alive;
}

void step(char from[MOST][MOST], char to[MOST][MOST], int size) {
  for (int row = 0; row < size; row++)
    for (int column = 0; column < size; column++) {
      int count = neighbours(from, size, row, column);
      to[row][column] = count == 3 || (count == 2 && from[row][column]);
    }
}

int main(int argc, char **argv) {
  if (argc != 4 || atoi(argv[1]) > MOST) return 2;
  int size = atoi(argv[1]), steps = atoi(argv[2]);
  unsigned state = atoi(argv[3]);
  for (int i = 0; i < size * size; i++)
    cells[0][i / size][i % size] = ((state = state * 1103515245 + 12345) >> 16) % 3 == 0;
  for (int i = 0; i < steps; i++) {
    step(cells[i % 2], cells[1 - i % 2], size);
    printf("%d\n", population(cells[1 - i % 2], size));
  }
  return 0;
}
