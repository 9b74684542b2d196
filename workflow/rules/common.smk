import sys

from snakemake.settings.types import DeploymentMethod

from hotorder.core.errors import HotorderError
from hotorder.experiment.dependencies import generation
from hotorder.experiment.documents import read_yaml
from hotorder.experiment.locks import JOB_PREFIX, take_folder
from hotorder.experiment.record import leave_record
from hotorder.experiment.settings import FETCHED_CBENCH, Settings, imported_by, llvm_in_use, stage
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS

if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    sys.exit(
        "hotorder: leave out `--sdm conda` and `--use-conda`: the Snakefile itself needs the "
        "environment that the jobs use, so `./run` makes one for both"
    )
try:
    for path in map(Path, workflow.configfiles):
        if path.suffix in (".yaml", ".yml"):
            read_yaml(path)  # Snakemake would keep the last of a key that is given twice
    SETTINGS = Settings(config, ROOT, fetching="fetch_cbench" in sys.argv)
except HotorderError as error:
    sys.exit(f"hotorder: {error}")
config["limits"] = SETTINGS.limits
shell.prefix(f"set -euo pipefail; {JOB_PREFIX}")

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
        take_folder()
    except HotorderError as error:
        sys.exit(f"hotorder: {error}")
    print(f"hotorder: {llvm_in_use()}", file=sys.stderr)
    for suite in suites_of_run():
        print(f"hotorder: the suite is {suite}", file=sys.stderr)


onsuccess:
    for suite in suites_of_run():
        choices = SETTINGS.describe(suite) | {"language_model": MODELS.get(suite)}
        leave_record(Path("results", suite), choices)
        print(f"hotorder: done; the suite is {suite}, see results/{suite}/", file=sys.stderr)


def suites_of_run():
    return sorted({job.wildcards.get("suite") for job in workflow.dag.jobs} - {None})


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
    """A table in its three forms. The report shows the first, with the caption of its name."""
    caption = str(CAPTIONS / f"{name.strip('{}')}.rst")
    path = f"{RESULTS}/tables/{name}"
    labels = {"suite": "{suite}", "name": name}
    return {
        "csv": report(f"{path}.csv", caption, category, labels=labels),
        "markdown": f"{path}.md",
        "latex": f"{path}.tex",
    }


def figure_files(name, category):
    """A figure in its two forms. The report shows the first, with the caption of its name."""
    path = f"{RESULTS}/figures/{name}"
    labels = {"suite": "{suite}", "name": f"{name} (figure)"}
    return {
        "png": report(f"{path}.png", str(CAPTIONS / f"{name}.rst"), category, labels=labels),
        "pdf": f"{path}.pdf",
    }


def tables_of(suite):
    """The answers to the thesis's questions and the verdicts on its claims."""
    files = [*rules.table.output, *rules.per_pass.output]
    files += [*rules.claims.output, *rules.differences.output]
    return expand(files, suite=suite, question=QUESTIONS)


def notebooks_of(suite):
    return expand(rules.run_notebook.output, suite=suite, name=NOTEBOOKS)
