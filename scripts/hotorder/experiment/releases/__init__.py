"""The studies of stale profiles on pairs of releases. docs/stale-studies.md describes them."""
