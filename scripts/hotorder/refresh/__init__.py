"""Refreshing a clang profile after the sources were edited. docs/refresh.md tells how it works."""
