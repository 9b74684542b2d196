"""The tables and figures of the two studies of stale profiles."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import trim_mean

from hotorder.experiment.studies.stale_speed import PROFILES
from hotorder.report.figures import new_figure
from hotorder.report.table import Table

RESAMPLES = 4000
TRIMMED = 0.2
"""The share of rounds left out at each end: other work on the machine gives outliers."""

OVERLAP_NOTE = (
    "`stale`, `histogram` and `refreshed` are the edge profile overlap with a fresh profile, in "
    "percent, by `llvm-profdata overlap`. `histogram` is `refresh` with the thesis's block matcher "
    "in the place of its own. Mismatches are clang's warnings under `-fprofile-use`."
)
SPEED_NOTE = (
    "User CPU time at -O2 on inputs other than the training one. `saved` is the time saved against "
    "no profile, and `won back` its share of what the fresh profile saves, both in percent; `low` "
    "and `high` bound the 95% bootstrap interval of the column before them. `won back` is empty "
    "where the fresh profile's own gain is within noise. `size` is of the code, in percent of "
    "that with no profile. `all` is the geometric mean."
)


def overlap(frame: pd.DataFrame) -> tuple[Table, Figure]:
    title = "Overlap with a fresh profile"
    table = Table(title, OVERLAP_NOTE, frame, digits=1)
    pairs = frame.assign(pair=frame["library"] + "\n" + frame["releases"])
    bars = pairs.melt("pair", ["stale", "histogram", "refreshed"], "profile", "overlap (%)")
    figure = new_figure(title, (8, 1 + 0.65 * len(frame)))
    axes = sns.barplot(bars, x="overlap (%)", y="pair", hue="profile", ax=figure.subplots())
    axes.set(xlim=(0, 100), ylabel=None)
    sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1))
    return table, figure


def speed(runs: pd.DataFrame) -> tuple[Table, Figure]:
    frame = summarize(runs)
    title = "What a profile is worth"
    table = Table(title, SPEED_NOTE, frame, ["library"], digits=1)
    libraries = frame[frame["profile"] != "none"].groupby("library", sort=False)
    figure = new_figure(title, (1.5 + 2.1 * len(libraries), 3.2))
    figure.supxlabel("time saved against no profile (%), with 95% intervals", fontsize=11)
    panels = figure.subplots(1, len(libraries), sharey=True, squeeze=False)[0]
    for axes, (library, rows) in zip(panels, libraries, strict=True):
        axes.axvline(0, color="black", linewidth=1)
        axes.hlines(rows["profile"], rows["saved low"], rows["saved high"])
        axes.plot(rows["saved"], rows["profile"], "o")
        axes.set(title=library, ylim=(len(rows) - 0.5, -0.5))
    return table, figure


def summarize(runs: pd.DataFrame) -> pd.DataFrame:
    """Builds are compared within each round, and whole rounds are resampled."""
    generator = np.random.default_rng(0)
    ratios, sizes, rows = [], [], list[dict[str, object]]()
    for library, own in runs.groupby("library", sort=False):
        seconds = own.pivot(index="round", columns="profile", values="seconds")[list(PROFILES)]
        logs = np.log(seconds.to_numpy())
        picks = generator.integers(len(logs), size=(1 + RESAMPLES, len(logs)))
        picks[0] = range(len(logs))  # the sample itself
        centered = trim_mean((logs - logs.mean(axis=1, keepdims=True))[picks], TRIMMED, axis=1)
        ratios.append(centered - centered[:, :1])
        size = np.log(own.groupby("profile")["bytes"].first()[list(PROFILES)].to_numpy())
        sizes.append(size - size[0])
        rows += _rows(str(library), ratios[-1], sizes[-1])
    return pd.DataFrame([*rows, *_rows("all", np.mean(ratios, axis=0), np.mean(sizes, axis=0))])


def _rows(
    library: str, ratios: NDArray[np.float64], sizes: NDArray[np.float64]
) -> Iterator[dict[str, object]]:
    """`ratios` and `sizes` are logarithms; the first row of `ratios` is not resampled."""

    def estimate(name: str, values: NDArray[np.float64]) -> dict[str, float]:
        low, high = np.percentile(values[1:], [2.5, 97.5])
        return {name: values[0], f"{name} low": low, f"{name} high": high}

    saved = 100 * (1 - np.exp(ratios))
    fresh = saved[:, PROFILES.index("fresh")]
    whole = fresh if estimate("gain", fresh)["gain low"] > 0 else np.nan
    for profile, own, size in zip(PROFILES, saved.T, sizes, strict=True):
        gain = estimate("saved", own)
        verdict = "faster" if gain["saved low"] > 0 else "slower"
        verdict = "within noise" if gain["saved low"] <= 0 <= gain["saved high"] else verdict
        yield {
            "library": library,
            "profile": profile,
            **gain,
            "verdict": "" if profile == "none" else verdict,
            **estimate("won back", 100 * own / whole),
            "size": 100 * np.exp(size),
        }
