"""Seeded C and C++ programs that test `project` and `refresh` against real runs."""
