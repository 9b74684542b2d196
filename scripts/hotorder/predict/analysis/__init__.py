"""What the static profilers need to know of the code. Nothing here looks at a name."""
