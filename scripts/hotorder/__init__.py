"""Which blocks are hot after the optimizer has run, without running the program again."""
