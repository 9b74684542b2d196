"""The experiment: suites, one driver for each stage of the workflow, tables and figures."""
