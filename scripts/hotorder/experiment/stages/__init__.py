"""What the rules run: one function a stage, whose arguments are the names in its rule."""
