"""What tests share: drawing graphs, making random ones, building C and running the workflow."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from hypothesis import strategies as st

from hotorder import api
from hotorder.core.cfg import Graph
from hotorder.core.profile import Profile
from hotorder.experiment.studies.timer_samples import find_bolt

ROOT = Path(__file__).parents[1]


def draw(text):
    """A graph from chains such as "a>b>d a>c>d". The first name is the entry."""
    chains = [chain.split(">") for chain in text.split()]
    names = tuple(dict.fromkeys(name for chain in chains for name in chain))
    edges = dict.fromkeys(pair for chain in chains for pair in pairwise(chain))
    return Graph(
        "f", names, tuple(tuple(names.index(v) for u, v in edges if u == n) for n in names)
    )


def named(profile):
    return dict(zip(profile.graph.blocks, profile.blocks, strict=True))


@st.composite
def graphs(pick, most=9):
    """Any graph whose entry has no predecessor: irreducible, endless or partly unreachable."""
    size = pick(st.integers(1, most))
    targets = (
        st.lists(st.integers(1, size - 1), max_size=3, unique=True) if size > 1 else st.just([])
    )
    names = tuple(f"b{number}" for number in range(size))
    return Graph("f", names, tuple(tuple(pick(targets)) for _ in names))


@st.composite
def profiles(pick, counts):
    graph = pick(graphs())
    return Profile(
        graph, [pick(counts) for _ in graph.blocks], {e: pick(counts) for e in graph.edges}
    )


class Workshop:
    """A folder in which to build and profile small programs."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def build(self, source, level="O0", name="program.c", cflags=()):
        output = self.folder / f"{level}.bc"
        files = source if isinstance(source, dict) else {name: source}
        api.build([self.write(*file) for file in files.items()], level, output, cflags)
        return output

    def profile(self, source, level="O0", args=(), **options):
        return api.profile(self.build(source, level, **options), args)[0]


def snakemake(folder, *arguments, root=ROOT, check=True, **options):
    """Run the workflow in `folder`. Returns the process, with all its output as `stdout`."""
    command = [sys.executable, "-m", "snakemake", "-s", root / "Snakefile", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(root / "scripts")} | options.pop("env", {})
    result = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert not check or result.returncode == 0, result.stdout
    return result


def can_record():
    """Whether perf is installed, and the kernel lets this user sample."""
    line = ["perf", "record", "-N", "-e", "cpu-clock", "-o", os.devnull, "true"]
    return shutil.which("perf") and not subprocess.run(line, capture_output=True).returncode


def has_bolt():
    with suppress(api.HotorderError):
        return find_bolt(None)
