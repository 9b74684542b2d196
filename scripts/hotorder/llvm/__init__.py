"""The only code that touches LLVM: building, reading, instrumenting and annotating IR."""
