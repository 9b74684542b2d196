"""The command line: argument parsing and messages, no logic."""
