"""`project` and `refresh` on generated programs, for each language."""

import pandas as pd

from hotorder.experiment.studies.generated.oracles import ENOUGH
from hotorder.report.table import Table

NOTE = (
    "`overlap` and `far_off` compare the projection from O0 to O3-full with a real run, over all "
    "blocks of a module. `stale` and `refreshed` are the overlap with a fresh profile after edits "
    "that change no behaviour. All four are in percent. A crash or a refusal is an error, and "
    "counts as an overlap of 0."
)


def table(seeds: pd.DataFrame) -> Table:
    groups = [*seeds.groupby("language"), ("all", seeds)]
    summary = pd.DataFrame({"language": name, **_summary(rows)} for name, rows in groups)
    return Table("Generated programs", NOTE, summary)


def _summary(rows: pd.DataFrame) -> dict[str, float]:
    return {
        "programs": len(rows),
        f"overlap at least {ENOUGH} (%)": 100 * rows["overlap"].ge(ENOUGH).mean(),
        "mean overlap": rows["overlap"].mean(),
        "mean far_off": rows["far_off"].mean(),
        "project errors": rows["project_error"].count(),
        "mean stale": rows["stale"].mean(),
        "mean refreshed": rows["refreshed"].mean(),
        "further than stale": int(rows["refresh_shortfall"].gt(0).sum()),
        "refresh errors": rows["refresh_error"].count(),
    }
