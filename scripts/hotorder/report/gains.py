"""The time that each of several builds saves, from interleaved runs, with bootstrap intervals."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import trim_mean

from hotorder.core.errors import HotorderError
from hotorder.report.figures import new_figure

RESAMPLES = 4000
PANELS_ACROSS = 4
TRIMMED = 0.2
"""The share of rounds left out at each end: other work on the machine gives outliers."""
NOTE = (
    "User CPU time at -O2 on inputs other than the training one. `saved` is the time saved against "
    "no profile, and `won back` its share of what the fresh profile saves, both in percent; `low` "
    "and `high` bound the 95% bootstrap interval of the column before them. `won back` is empty "
    "where the fresh profile's own gain is within noise. `size` is of the code, in percent of "
    "that with no profile. `all` is the geometric mean, and `median` that of the libraries "
    "with a figure."
)


def panels(title: str, frame: pd.DataFrame) -> Figure:
    """One for each library in a table of `summarize`."""
    libraries = frame.groupby("library", sort=False)
    height = -(-len(libraries) // PANELS_ACROSS)
    figure = new_figure(title, (1.5 + 2.1 * PANELS_ACROSS, 1 + 2 * height))
    figure.supxlabel("time saved against no profile (%), with 95% intervals", fontsize=11)
    grid = list(figure.subplots(height, PANELS_ACROSS, sharey=True, squeeze=False).flat)
    for axes in grid[len(libraries) :]:
        axes.remove()
    for axes, (library, rows) in zip(grid, libraries, strict=False):
        axes.axvline(0, color="black", linewidth=1)
        axes.hlines(rows["profile"], rows["saved low"], rows["saved high"])
        axes.plot(rows["saved"], rows["profile"], "o")
        axes.set(title=library, ylim=(len(rows) - 0.5, -0.5))
    return figure


class _Gain(NamedTuple):
    """Of one build, in percent. Each array has the sample's own figure and then the resamples'."""

    saved: NDArray[np.float64]
    won_back: NDArray[np.float64]
    size: float


def summarize(runs: pd.DataFrame, baselines: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """Builds are compared within each round, and whole rounds are resampled.

    `baselines` names, for each build, the one without a profile and the one with a fresh profile.
    """
    generator, rows = np.random.default_rng(0), list[dict[str, object]]()
    ratios, gains = defaultdict(list), defaultdict(list)
    for library, own in runs.groupby("library", sort=False):
        logs = _log_seconds(str(library), own)
        picks = generator.integers(len(logs), size=(1 + RESAMPLES, len(logs)))
        picks[0] = range(len(logs))  # the sample itself
        centered = np.asarray(logs) - np.asarray(logs).mean(axis=1, keepdims=True)
        times = dict(zip(logs.columns, trim_mean(centered[picks], TRIMMED, axis=1).T, strict=True))
        sizes = own.groupby("profile")["bytes"].first()
        for profile, (plain, fresh) in baselines.items():
            if profile in times:
                logged = times[profile] - times[plain], times[fresh] - times[plain]
                ratios[profile].append((*logged, np.log(sizes[profile] / sizes[plain])))
                gains[profile].append(_gain(*ratios[profile][-1]))
                rows.append(_row(str(library), profile, gains[profile][-1]))
    for profile, each in ratios.items():
        means = (np.mean(part, axis=0) for part in zip(*each, strict=True))
        rows.append(_row("all", profile, _gain(*means)))
    for profile, found in gains.items():
        saved, won_back, size = zip(*found, strict=True)
        known = [share for share in won_back if not np.isnan(share[0])] or won_back
        median = _Gain(np.median(saved, axis=0), np.median(known, axis=0), np.median(size))
        rows.append(_row("median", profile, median))
    return pd.DataFrame(rows)


def _log_seconds(library: str, runs: pd.DataFrame) -> pd.DataFrame:
    """By round and build, without the rounds in which a run has no time.

    The kernel tells user from system time by its ticks, so a short run may have no user time.
    """
    seconds = runs.pivot(index="round", columns="profile", values="seconds")
    seconds = seconds[(seconds != 0).all(axis="columns")]
    if seconds.empty:
        raise HotorderError(f"the runs of {library} are too short to time; give it more work")
    return seconds.map(np.log)


def _gain(ratio: NDArray[np.float64], fresh_ratio: NDArray[np.float64], size: float) -> _Gain:
    """From the logarithms of a build's time and size, and of the fresh profile's time."""
    saved, fresh = 100 * (1 - np.exp(ratio)), 100 * (1 - np.exp(fresh_ratio))
    whole = fresh if _estimate("gain", fresh)["gain low"] > 0 else np.nan
    return _Gain(saved, 100 * saved / whole, 100 * np.exp(size))


def _estimate(name: str, values: NDArray[np.float64]) -> dict[str, float]:
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return {name: values[0], f"{name} low": low, f"{name} high": high}


def _row(library: str, profile: str, gain: _Gain) -> dict[str, object]:
    saved = _estimate("saved", gain.saved)
    verdict = "faster" if saved["saved low"] > 0 else "slower"
    verdict = "within noise" if saved["saved low"] <= 0 <= saved["saved high"] else verdict
    return {
        "library": library,
        "profile": profile,
        **saved,
        "verdict": "" if profile == "none" else verdict,
        **_estimate("won back", gain.won_back),
        "size": gain.size,
    }
