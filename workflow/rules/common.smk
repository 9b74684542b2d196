import sys

from hotorder.core.errors import HotorderError
from hotorder.experiment.settings import FETCHED_CBENCH, Settings, lock, stage
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS

try:
    SETTINGS = Settings(config, ROOT)
except HotorderError as error:
    sys.exit(f"hotorder: {error}")

STAGE = str(ROOT / "workflow/scripts/stage.py")
ENVIRONMENT = str(ROOT / "environment.yml")
PUBLISHED = sorted(ROOT.glob("config/published/*.csv"))
CAPTIONS = ROOT / "workflow/report"
RESULTS = Path("results/{suite}")
WORK = Path("results/{suite}/work")
LOGS = Path("results/{suite}/logs")


wildcard_constraints:
    suite="[^/]+",
    program="[^/]+",
    heuristic="[^/]+",
    part="levels|passes",


onstart:
    try:
        lock(".")
    except HotorderError as error:
        sys.exit(f"hotorder: {error}")
    print(f"hotorder: the suite is {SETTINGS.suite}", file=sys.stderr)


onsuccess:
    print(
        f"hotorder: done; the suite is {SETTINGS.suite}, see results/{SETTINGS.suite}/",
        file=sys.stderr,
    )


def location(wildcards):
    return SETTINGS.location(wildcards.suite)


def archives(wildcards):
    return SETTINGS.open(wildcards.suite).archives(wildcards.program)


def builds_of(part="{part}"):
    """The folder of a program's builds, which may be its twin's."""

    def folder(wildcards):
        twin = SETTINGS.twin(wildcards.suite, wildcards.program)
        return f"{WORK}/builds/{part}/{{twin}}".format(**wildcards, twin=twin)

    return folder


def for_programs(pattern):
    """One file for each program of the suite."""
    return lambda wildcards: expand(
        pattern, **wildcards, program=SETTINGS.programs(wildcards.suite)
    )


def table_files(name, category):
    """A table in its three forms. The report shows the first."""
    path = f"{RESULTS}/tables/{name}"
    labels = {"suite": "{suite}", "name": name}
    return {
        "csv": report(f"{path}.csv", str(CAPTIONS / "table.rst"), category, labels=labels),
        "markdown": f"{path}.md",
        "latex": f"{path}.tex",
    }


def figure_files(name, category):
    """A figure in its two forms. The report shows the first."""
    path = f"{RESULTS}/figures/{name}"
    labels = {"suite": "{suite}", "name": f"{name} (figure)"}
    return {
        "png": report(f"{path}.png", str(CAPTIONS / f"{name}.rst"), category, labels=labels),
        "pdf": f"{path}.pdf",
    }
