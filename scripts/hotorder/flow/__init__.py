"""Algorithms on bare graphs: frequency propagation and the repair of a partial profile."""
