"""How far a run is, and how long the rest will take."""

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from statistics import mean

from tqdm import tqdm

BAR = "{n}/{total} jobs |{bar}| {desc}"
LEAST_PAUSE = 15
"""Seconds between two lines in a pipe. Later it is a fifth of the time so far, up to the most."""
MOST_PAUSE = 300


class Progress:
    """A bar on a terminal, and else a line now and then. All times are in seconds."""

    def __init__(self, jobs: Mapping[str, int], now: float) -> None:
        """`jobs` has the number of jobs of each rule."""
        self._unfinished = Counter(jobs)
        self._total = self._unfinished.total()
        self._running: dict[int, tuple[str, float]] = {}
        self._took: dict[str, list[float]] = defaultdict(list)
        self._began = self._printed = now
        self._bar = tqdm(
            total=self._total, bar_format=BAR, leave=False, dynamic_ncols=True, disable=None
        )

    def start(self, job: int, rule: str, now: float) -> None:
        self._running[job] = rule, now
        self._show(now)

    def finish(self, job: int, now: float) -> None:
        rule, since = self._running.pop(job)
        self._took[rule].append(now - since)
        self._unfinished[rule] -= 1
        self._show(now)

    def close(self) -> None:
        self._bar.close()

    def time_left(self, now: float) -> float | None:
        """Jobs differ a hundredfold, so each is taken to last as long as those of its rule did.

        The slow rules run first, so one that has not run yet counts as the quickest so far.
        """
        usual = {rule: mean(times) for rule, times in self._took.items()}
        if not (finished := sum(map(sum, self._took.values()))):
            return None
        quickest = min(usual.values())
        work = sum(jobs * usual.get(rule, quickest) for rule, jobs in self._unfinished.items())
        begun = [(usual.get(rule, quickest), now - since) for rule, since in self._running.values()]
        at_once = (finished + sum(spent for _, spent in begun)) / (now - self._began)
        return (work - sum(map(min, begun))) / at_once

    def _show(self, now: float) -> None:
        done, elapsed = self._total - self._unfinished.total(), now - self._began
        times = f"{tqdm.format_interval(elapsed)} so far"
        if left := self.time_left(now):  # it is 0 while only overdue jobs remain
            times += f", about {tqdm.format_interval(left)} left"
        if done == self._total:
            self.close()
        elif not self._bar.disable:
            self._bar.n = done
            self._bar.set_description_str(times)
        elif now - self._printed >= min(max(elapsed / 5, LEAST_PAUSE), MOST_PAUSE):
            self._printed = now
            print(f"hotorder: {done} of {self._total} jobs, {times}", file=sys.stderr)
