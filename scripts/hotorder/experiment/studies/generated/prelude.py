"""The data, macros and classes that generated programs share. They need no header."""

import re

SIZE = 512
"""The length of every array. Loop counters stay below it, so they can be used as indices."""

DEFINITIONS = {
    "SIZE": f"#define SIZE {SIZE}",
    "MIN": "#define MIN(a, b) ((a) < (b) ? (a) : (b))",
    "MAX": "#define MAX(a, b) ((a) > (b) ? (a) : (b))",
    "CLAMP": "#define CLAMP(v, top) do { if ((v) > (top)) (v) = (top); } while (0)",
    "state": "unsigned state = 1;",
    "total": "unsigned total;",
    "mode": "unsigned mode;",
    "verbose": "int verbose;",
    "data": "unsigned data[SIZE];",
    "table": "static unsigned table[SIZE];",
    "bytes": "static unsigned char bytes[SIZE];",
    "weights": "float weights[SIZE];",
    "text": "static unsigned char text[SIZE];",
    "parent": "int parent[SIZE];",
    "next_random": """
static unsigned next_random(void) {
  state = state * 1664525u + 1013904223u;
  return state >> 12;
}""",
    "Error": "struct Error { unsigned code; };",
    "Timeout": "struct Timeout {};",
    "Guard": """
struct Guard {
  unsigned saved;
  explicit Guard(unsigned value) : saved(value) {}
  ~Guard() {
    if (saved % 4 == 0)
      total += saved;
  }
};""",
    "Vector": """
template <typename T> class Vector {
  T *items = nullptr;
  int size = 0, capacity = 0;

  void grow() {
    capacity = capacity ? 2 * capacity : 4;
    T *larger = new T[capacity];
    for (int i = 0; i < size; i++)
      larger[i] = items[i];
    delete[] items;
    items = larger;
  }

public:
  ~Vector() {
    for (const T *item = items; item != items + size; ++item)
      total += *item;
    delete[] items;
  }
  void push(T item) {
    if (size == capacity)
      grow();
    items[size++] = item;
  }
};""",
    "repeat": """
template <typename Action> void repeat(int times, Action action) {
  for (int i = 0; i < times; i++)
    action(i);
}""",
    "Step": """
struct Step {
  virtual unsigned apply(unsigned x, unsigned y) const = 0;
};""",
    "StepOf": """
template <unsigned (*function)(unsigned, unsigned)> struct StepOf : Step {
  unsigned apply(unsigned x, unsigned y) const override { return function(x, y); }
};""",
}
"""Each may use those before it."""


def prelude(code: str) -> str:
    """The definitions that `code` needs."""
    names, needed = set(re.findall(r"\w+", code)), []
    for name, definition in reversed(DEFINITIONS.items()):
        if name in names:
            names.update(re.findall(r"\w+", definition))
            needed.append(definition)
    return "\n".join(reversed(needed))
