"""Looking figures up in results/reference/, and in the published ones."""

from functools import cache

import pandas as pd

from hotorder.experiment.csv_files import read_csv
from support import ROOT


@cache
def table(name):
    frame = read_csv(ROOT / f"results/reference/{name}.csv")
    frame = frame.replace(r" \(ours\)$", "", regex=True)
    return frame.rename(columns=lambda column: column.replace(" (ours)", ""))


def rows(name, **where):
    frame = table(name)
    for column, value in where.items():
        frame = frame[frame[column.replace("_", " ")].isin(pd.Series(value))]
    return frame


def cell(name, *columns, **where):
    """Of the one row that fits."""
    (row,) = rows(name, **where).to_dict("records")
    return [row[column] for column in columns]


def accuracy(run, heuristic, metric, reference="O0", target="O3", inputs="all", **where):
    where = {"programs": "thesis17" if run == "cbench" else "all", "population": "paired"} | where
    where |= {"heuristic": heuristic, "reference": reference, "target": target, "inputs": inputs}
    return cell(f"{run}/accuracy", metric, **where)[0]


def published(heuristic, reference):
    frame = read_csv(ROOT / "config/published/accuracy.csv")
    cells = frame.query("source in ('Table 5.1', 'Table 5.2') and target == 'O3'")
    return cells.set_index(["heuristic", "reference"]).loc[(heuristic, reference), "published"]
