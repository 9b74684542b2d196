"""How fast the heuristics are, as ratios, which depend little on the machine."""

import pandas as pd

from hotorder.report.results import Results, label
from hotorder.report.table import Table

RATIOS_NOTE = (
    "CPU seconds for the target O3, from O0 for a projector. `ratio` is reading and estimating "
    "over the baseline: one `opt` process for each module, which reads it as text and does nothing."
)
SCALING_NOTE = (
    "CPU seconds and peak megabytes on generated programs: one function of 5,000 blocks and of "
    "50,000, and 100 functions of 40 blocks and 1,000. `api` leaves out start-up and imports. "
    "Each growth is the large input over the small one, which has a tenth of its size."
)
COUNTING_NOTE = (
    "How many times as long the training run takes at -O3 when it is counted. Each time is the "
    "least of five, and cBench does a twentieth of its repeats."
)
COMMANDS_NOTE = (
    "CPU seconds and peak megabytes. `api` leaves out starting Python, and reading and writing "
    "profile files. `ratio` is the command over a build with `clang -O2 -fprofile-generate`. "
    "`build` is at O0, and `project` goes from there to O2. `refresh` finds every file in its "
    "cache, and the others compile all."
)


def ratios(results: Results) -> Table:
    rows = results.in_sets(
        results.read("timing").query("reference in ('', 'O0') and target == 'O3'")
    )
    seconds = ["read_s", "estimate_s", "baseline_s"]
    frame = rows.groupby(["programs", "heuristic"], sort=False)[seconds].sum().reset_index()
    frame["ratio"] = (frame["read_s"] + frame["estimate_s"]) / frame["baseline_s"]
    frame["heuristic"] = frame["heuristic"].map(label)
    return Table("Speed against opt", RATIOS_NOTE, frame, ["programs"])


def counting(rows: pd.DataFrame) -> Table:
    seconds = rows.set_index("program")
    slowdowns = seconds.drop(columns="plain").div(seconds["plain"], axis=0)
    slowdowns.loc["geometric mean"] = slowdowns.prod() ** (1 / len(slowdowns))
    frame = slowdowns.assign(**{"plain ms": 1000 * seconds["plain"]}).reset_index()
    return Table("The cost of counting", COUNTING_NOTE, frame)


def commands(rows: pd.DataFrame) -> Table:
    columns = ["program", "files", "job", "api s", "command s", "command MB"]
    frame = rows[columns].assign(ratio=rows["command s"] / rows["clang s"])
    return Table("The commands on real programs", COMMANDS_NOTE, frame, ["program", "files"])


def scaling(rows: pd.DataFrame) -> Table:
    return Table("Scaling", SCALING_NOTE, rows)
