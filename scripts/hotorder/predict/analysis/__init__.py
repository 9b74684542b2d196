"""What the static profilers need to know of the code. No block or value is known by its name."""
