"""One module for each profile format of another tool. None of them reads IR."""
