"""A language model on every cell of a whole suite, asked or replayed.

It is asked about the functions that are scored: those that have a branch and ran. Of the counts
it is shown the reference's alone.
"""

import json
import logging
import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hotorder.core.cfg import Detail
from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Builds, Cell, Counts, Estimates, save_estimates
from hotorder.experiment.cells import prediction_cells, projection_cells
from hotorder.experiment.csv_files import write_csv
from hotorder.llm import live, recorded
from hotorder.llm.answers import Answer, Status
from hotorder.llm.options import Service
from hotorder.llm.prompts import Question
from hotorder.llvm.read import read_module
from hotorder.match.functions import counterparts

log = logging.getLogger(__name__)
COLUMNS = ["program", "reference", "target", "function", "blocks", *Answer._fields]


class Item(NamedTuple):
    """A question and the place of its answer: from `start` on, among a module's `size` blocks."""

    program: str
    cell: Cell
    question: Question
    start: int
    size: int


def answer(
    builds: list[Path], counts: list[Path], llm: dict[str, Any], estimates: Path, answers: Path
) -> None:
    """Write what became of each question, and a file of estimates for each program."""
    programs = {
        truth.name: (Builds.load(built), Counts.load(truth))
        for built, truth in zip(builds, counts, strict=True)
    }
    found = (_replayed if llm["recorded"] else _asked)(programs, llm)
    by_program: dict[str, Estimates] = {program: {} for program in programs}
    rows = []
    for (program, cell, (function, _), start, size), given in found:
        if cell not in by_program[program]:
            by_program[program][cell] = np.full((2, size), np.nan)  # a ranking, and no counts
        if given.status is Status.VALID:
            ranking, _ = by_program[program][cell]
            ranking[start : start + len(function)] = given.counts(function.blocks)
        lists = [json.dumps(names) if names else "" for names in given[1:]]
        rows.append((program, *cell, function.name, len(function), given.status.value, *lists))
    estimates.mkdir(parents=True, exist_ok=True)
    for program, cells in by_program.items():
        save_estimates(cells, estimates / f"{program}.npz")
    write_csv(pd.DataFrame(rows, columns=COLUMNS), answers)


type Programs = dict[str, tuple[Builds, Counts]]


def _asked(programs: Programs, llm: dict[str, Any]) -> list[tuple[Item, Answer]]:
    items = [
        item
        for program, (builds, counts) in programs.items()
        for item in _items(program, builds, counts, _cells(counts, llm["levels"]), Detail.TEXT)
    ]
    given = live.ask([item.question for item in items], Service.of(llm), _say)
    return list(zip(items, given, strict=True))


def _replayed(programs: Programs, llm: dict[str, Any]) -> list[tuple[Item, Answer]]:
    """A cell of a program that has no file was never put to the model, and is left out."""
    folder, found = Path(llm["recorded"]).expanduser(), []
    for program, (builds, counts) in programs.items():
        recordings = {
            cell: recorded.read(path)
            for cell in _cells(counts, llm["levels"])
            if (path := folder / recorded.file_name(program, *cell)).exists()
        }
        for item in _items(program, builds, counts, list(recordings), Detail.NONE):
            found.append((item, recorded.replay(recordings[item.cell], item.question.target)))
    if not found:
        example = recorded.file_name(next(iter(programs)), "", llm["levels"][0])
        raise HotorderError(
            f"llm.recorded: {folder} has no answers for these programs, such as {example}; "
            "`snakemake fetch_recorded` downloads those for cBench"
        )
    return found


def _cells(counts: Counts, levels: Sequence[str]) -> list[Cell]:
    chosen = [level for level in levels if level in counts.digests]
    return prediction_cells(chosen) + projection_cells(chosen)


def _items(
    program: str, builds: Builds, counts: Counts, cells: list[Cell], detail: Detail
) -> Iterator[Item]:
    """A projection is asked for only where the reference has the function."""
    read = cache(partial(read_module, detail=detail))
    training = cache(lambda level: counts.training(level, read(builds.bitcode(level))))
    ran = cache(lambda level: counts.blocks(level, read(builds.bitcode(level))).any(axis=0))
    for cell in cells:
        module, executed = read(builds.bitcode(cell.target)), ran(cell.target)
        questions = {name: Question(function) for name, function in module.items()}
        if cell.reference:
            questions = {
                name: Question(module[name], (old, training(cell.reference)[old.name]))
                for name, old in counterparts(read(builds.bitcode(cell.reference)), module).items()
            }
        start = 0
        for name, function in module.items():
            if name in questions and len(function) > 1 and executed[start]:
                yield Item(program, cell, questions[name], start, len(executed))
            start += len(function)


def _say(message: str) -> None:
    log.info(message)
    print(f"hotorder: {message}", file=sys.stderr, flush=True)
