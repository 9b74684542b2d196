"""Algorithms on bare graphs: propagating probabilities, repairing counts, fitting constraints."""
