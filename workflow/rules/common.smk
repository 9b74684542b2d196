import sys
from contextlib import contextmanager
from types import SimpleNamespace

from snakemake.settings.types import DeploymentMethod

from hotorder.core.errors import HotorderError
from hotorder.experiment import named_runs
from hotorder.experiment.code_digest import PACKAGE, code_digest
from hotorder.experiment.dependencies import generation
from hotorder.experiment.locks import JOB_PREFIX, take_folder
from hotorder.experiment.record import leave_record
from hotorder.experiment.settings import FETCHED_CBENCH, Settings, llvm_in_use, reading_groups
from hotorder.experiment.suites.manifest import ARCHIVES
from hotorder.experiment.suites.program import stamp
from hotorder.experiment.yaml_files import read_yaml
from hotorder.llm import recorded
from hotorder.llm.options import model_name
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS
from hotorder.project import DEFAULT_PROJECTOR, PROJECTORS
from hotorder.project.driver import FALLBACK


@contextmanager
def one_line_errors():
    try:
        yield
    except HotorderError as error:
        sys.exit(f"hotorder: {error}")


if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    sys.exit(
        "hotorder: leave out `--sdm conda` and `--use-conda`: the Snakefile itself needs the "
        "environment that the jobs use, so `./run` makes one for both"
    )
with one_line_errors():
    for path in map(Path, workflow.configfiles):
        if path.suffix in (".yaml", ".yml"):
            read_yaml(path)  # Snakemake would keep the last of a key that is given twice
    SETTINGS = Settings(config, ROOT)
    # A language model is never asked about a suite that was not chosen.
    LANGUAGE_MODELS = {SETTINGS.suite: name for name in [model_name(config["llm"])] if name}
    RELEASES = Path(config["releases"] or ROOT / "config/releases.yaml")
    PAIRS = read_yaml(RELEASES)
SETTINGS.open = one_line_errors()(SETTINGS.open)  # which happens while the jobs are planned
config["limits"] = SETTINGS.limits
shell.prefix(f"set -euo pipefail; {JOB_PREFIX}")

METHODS = PREDICTORS | PROJECTORS
ENVIRONMENT = str(ROOT / "environment.yml")
PUBLISHED = {f"published_{f.stem}": f for f in sorted(ROOT.glob("config/published/*.csv"))}
CAPTIONS = ROOT / "workflow/report"
DRIVERS = RELEASES.with_name("releases")
RECORDED = config["llm"]["recorded"] and Path(config["llm"]["recorded"]).expanduser()
RESULTS = Path("results/{suite}", SETTINGS.run and f"runs/{SETTINGS.run}")
# Builds, counts and estimates are shared by all runs with one LLVM.
SHARED = Path("results/{suite}", SETTINGS.shared)
WORK = SHARED / "work"
LOGS = SHARED / "logs"
PARTS = SETTINGS.parts
COMPARED = [str(name) for name in config["compare"]]
BUILDS = str(WORK / "builds/{part}/{program}")
# A param beside the learned predictor's model, since its replacement may have an older date.
# A model that the workflow itself trains is left out, as it may change during the run.
TRAINED_HERE = SETTINGS.model.resolve().is_relative_to(Path("results").resolve())
MODEL_STAMP = stamp("", [] if TRAINED_HERE else [SETTINGS.model])


wildcard_constraints:
    suite="[^/]+",
    program="[^/]+",
    heuristic="[^/]+",
    part="|".join(PARTS.values()),


onstart:
    with one_line_errors():
        take_folder()
        for suite in suites_of_run() if SETTINGS.run else []:
            named_runs.require_same_choices(results_of(suite), SETTINGS.choices(suite))
    announce()


onsuccess:
    for suite in suites_of_run():
        record_run(suite)
    conclude()


def suites_of_run():
    return sorted({job.wildcards.get("suite") for job in workflow.dag.jobs} - {None})


def outputs_of_run():
    return {Path(file) for job in workflow.dag.jobs for file in job.output}


def results_of(suite):
    return Path(str(RESULTS).format(suite=suite))


def run_name(suite):
    return SETTINGS.run or named_runs.name_for(SETTINGS.choices(suite))


def record_run(suite):
    """Say what made the results, and keep a copy of those of a run that the user gave no name."""
    folder, name = results_of(suite), run_name(suite)
    about = SETTINGS.describe(suite) | {"run": name, "language_model": LANGUAGE_MODELS.get(suite)}
    if results := named_runs.results_among(outputs_of_run(), folder):
        leave_record(folder, about)
        if not SETTINGS.run:
            leave_record(named_runs.keep(results, folder, name), about)


def code_of(script, *heuristics):
    """A param that changes with the code behind a rule's script and the heuristics that it runs."""
    methods = [METHODS[name] for name in heuristics]
    methods += [FALLBACK] if PROJECTORS.keys() & heuristics else []
    return code_digest(ROOT / f"workflow/scripts/{script}.py", *methods)


def asked(wildcards):
    """The job's suite if a language model is asked about it, and else nothing."""
    return sorted(LANGUAGE_MODELS.keys() & {wildcards.suite})


def location(wildcards):
    return SETTINGS.location(wildcards.suite)


def archives(wildcards):
    return SETTINGS.open(wildcards.suite).archives(wildcards.program)


def builds_of(part=None):
    """The folder of a program's builds. Programs with the same sources, or twins, share one.

    The builds of single passes depend on the training input too, so each has its own.
    """

    def folder(wildcards):
        suite, program, chosen = wildcards.suite, wildcards.program, part or wildcards.part
        owner = program if chosen == PARTS["passes"] else SETTINGS.twin(suite, program)
        return BUILDS.format(suite=suite, part=chosen, program=owner)

    return folder


def for_programs(pattern, programs=SETTINGS.programs):
    """One file for each program of the suite."""
    return lambda wildcards: expand(pattern, **wildcards, program=list(programs(wildcards.suite)))


def for_shares(pattern, part):
    """One file for each of the jobs that share the runs of a program."""
    return lambda wildcards: expand(
        pattern, **wildcards, share=range(SETTINGS.shares(wildcards.suite, part))
    )


def release_pair(wildcards):
    return PAIRS[wildcards.pair]


def release_driver(wildcards):
    return DRIVERS / release_pair(wildcards)["driver"]


def release_archive(side=None):
    """The sources of a pair's `old` or `new` release, by default as the wildcard says."""

    def folder(wildcards):
        pair = release_pair(wildcards)
        release = pair[side or wildcards.side]
        return ARCHIVES / pair["package"] / release["version"] / release["sha256"]

    return folder


def first_sampled(_):
    """The sources and the plain builds of the first library of the study of timer samples."""
    wildcards = SimpleNamespace(pair=SAMPLED[0])
    return {
        "new": release_archive("new")(wildcards),
        "driver": release_driver(wildcards),
        "builds": str(rules.perf_plain.output.builds).format(pair=SAMPLED[0]),
    }


def compared_sums(wildcards):
    with one_line_errors():
        runs = named_runs.two_runs(Path("results", SETTINGS.suite), COMPARED)
    return [run / "sums.csv" for run in runs]


def table_files(name, category):
    """A table in its four forms. The report shows the first, with the caption of its name."""
    caption = str(CAPTIONS / f"{name.strip('{}')}.rst")
    path = f"{RESULTS}/tables/{name}"
    labels = {"suite": "{suite}", "name": name}
    return {
        "html": report(f"{path}.html", caption, category, labels=labels),
        "csv": f"{path}.csv",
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
    files += [*rules.claims.output, *rules.differences.output, *rules.steps.output]
    return expand(files, suite=suite, question=QUESTIONS)


def notebooks_of(suite):
    return expand(rules.run_notebook.output, suite=suite, name=list(NOTEBOOKS))
