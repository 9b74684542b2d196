"""Control-flow graphs, profiles and metrics: plain data and pure functions."""
