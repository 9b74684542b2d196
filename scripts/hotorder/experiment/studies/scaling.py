"""How time and memory grow with the input, through the command line and the API."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from hotorder import api
from hotorder.experiment.studies.interfaces import BothWays, command_cost, costs
from hotorder.llvm import build
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS

BLOCKS_A_STEP = 3
SHAPES = {"blocks": [(1, 5_000), (1, 50_000)], "functions": [(100, 40), (1_000, 40)]}
"""Small and large, as functions and blocks in each."""
CLEANUP = "function(early-cse,simplifycfg,instnamer)"


def scaling(model: Path) -> pd.DataFrame:
    rows = [{"grown": "nothing", "job": "--help", "command s": command_cost("--help")[0]}]
    for grown, sizes in SHAPES.items():
        small, large = (pd.DataFrame(_measure(*size, model)).set_index("job") for size in sizes)
        both = large.join((large / small).add_suffix(" growth")).sort_index(axis=1)
        rows += both.reset_index().assign(grown=grown).to_dict("records")  # type: ignore[arg-type]
    return pd.DataFrame(rows)


def generated(functions: int, blocks: int) -> str:
    """C with many blocks that look alike, some in loops."""
    steps = [
        f"for (int i = 0; i < x % 3; i++)\n  y += note(i + {n});"
        if n % 8 == 7
        else f"if ((x + y) % {n % 13 + 2})\n  y += note({n});\nelse\n  seen[{n % 64}]++;"
        for n in range(blocks // BLOCKS_A_STEP)
    ]
    body = "\n".join(steps)
    lines = ["unsigned seen[64];", "int note(int n) { return n & 3; }"]
    lines += [f"int f{n}(int x) {{\nint y = 0;\n{body}\nreturn y;\n}}" for n in range(functions)]
    calls = " ".join(f"f{n}(x);" for n in range(functions))
    return "\n".join([*lines, f"int main(void) {{ for (int x = 0; x < 20; x++) {{ {calls} }} }}"])


def _measure(functions: int, blocks: int, model: Path) -> Iterator[dict[str, object]]:
    with tempfile.TemporaryDirectory() as folder:
        source, old, new, truth, out = (Path(folder, n) for n in ("x.c", "0.bc", "1.bc", "p", "q"))
        source.write_text(generated(functions, blocks))
        api.build([source], "O0", old)
        build.optimize(old, [CLEANUP, *build.CANONICAL], new)
        api.save(profiles := api.profile(old)[0], truth)

        jobs: dict[str, BothWays] = {
            "profile": (partial(api.profile, old), ["profile", old, "-o", out]),
            "score": (partial(api.score, profiles, profiles), ["score", truth, truth]),
        }
        for name in PREDICTORS:
            words: list[str | Path] = ["predict", old, "--method", name, "-o", out]
            jobs[name] = partial(api.predict, old, name, model), [*words, "--model", model]
        for name in (
            name for name in PROJECTORS if not name.endswith(("-unrepaired", "-artifact"))
        ):
            words = ["project", old, truth, new, "--method", name, "-o", out]
            jobs[name] = partial(api.project, old, profiles, new, name), words
        for method in (PREDICTORS | PROJECTORS).values():
            method.load()
        yield from costs(jobs)
