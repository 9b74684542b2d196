"""hotorder from Python. Each function does what the command of its name does.

Bad input raises `HotorderError`, and a file that cannot be opened `OSError`. docs/api.md has an
example.
"""

from hotorder.api.one_module import (
    annotate,
    build,
    explain,
    load,
    merge,
    predict,
    profile,
    project,
    save,
    score,
)
from hotorder.api.whole_build import hot_lines, merge_snapshots, predict_build, refresh, snapshot
from hotorder.core.errors import HotorderError
from hotorder.core.profile import Kind, Profile, Profiles, Scope
from hotorder.explain.branches import Miss
from hotorder.refresh.report import HotLine, Outcome, Report, Sampling, Shares

__all__ = [
    "HotLine",
    "HotorderError",
    "Kind",
    "Miss",
    "Outcome",
    "Profile",
    "Profiles",
    "Report",
    "Sampling",
    "Scope",
    "Shares",
    "annotate",
    "build",
    "explain",
    "hot_lines",
    "load",
    "merge",
    "merge_snapshots",
    "predict",
    "predict_build",
    "profile",
    "project",
    "refresh",
    "save",
    "score",
    "snapshot",
]
