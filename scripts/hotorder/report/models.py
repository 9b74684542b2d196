"""The kinds of model for the learned predictor, side by side."""

import pandas as pd

from hotorder.report.table import Table

NOTE = (
    "Each family of programs is predicted by a model that was trained on others. `rmse` and `r2` "
    "are of branch probabilities, weighted as in training. `calibration` is the mean gap "
    "between predicted and true probability in ten bins. `pairs` is the percentage of the "
    "sampled pairs of blocks that come out in their usual order, weighted likewise. Size and CPU "
    "seconds are the mean for one fold, without extracting features."
)


def table(rows: pd.DataFrame) -> Table:
    return Table("Models of branch probability", NOTE, rows, digits=3)
