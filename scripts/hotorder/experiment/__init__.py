"""The experiment: its suites, the stages that the rules run, and the studies beyond the thesis."""
