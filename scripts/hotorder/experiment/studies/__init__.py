"""Studies of a profile that LLVM itself carries through O3. docs/studies.md describes them."""
