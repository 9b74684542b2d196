volatile int sink;

int steps(int n) {
  int count = 0;
  for (; n != 1; count++)
    n = n & 1 ? 3 * n + 1 : n / 2;
  return count;
}

int main(void) {
  for (int n = 1; n < 30; n++)
    if (steps(n) > 20)
      sink = n;
}
