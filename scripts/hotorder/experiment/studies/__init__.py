"""Experiments beyond the thesis. Each measures and leaves rows, of which `report` makes tables."""
