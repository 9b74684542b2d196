from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.basedir)


configfile: ROOT / "config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/console.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/fetch.smk"
include: "workflow/rules/build.smk"
include: "workflow/rules/profile.smk"
include: "workflow/rules/estimate.smk"
include: "workflow/rules/llm.smk"
include: "workflow/rules/learn.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/review.smk"
include: "workflow/rules/steps.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/stale.smk"
include: "workflow/rules/perf.smk"
include: "workflow/rules/predicted.smk"
include: "workflow/rules/generated.smk"
include: "workflow/rules/benchmark.smk"


rule all_tables:
    """The tables of RQ1 to RQ7 with the figure of RQ5, the claims, and the summary files."""
    default_target: True
    input:
        LAST_TARGETS or tables_of(SETTINGS.suite),  # the former for a bare `--report`


rule figure_per_pass:
    """The thesis's Figure 5.1."""
    input:
        expand(rules.per_pass.output, suite=SETTINGS.suite),


rule check_claims:
    """A verdict on each claim of the thesis, and intervals for the differences of heuristics."""
    input:
        expand(rules.claims.output + rules.differences.output, suite=SETTINGS.suite),


rule notebooks:
    """Both notebooks, run on the suite's results."""
    input:
        notebooks_of(SETTINGS.suite),


rule kick_the_tires:
    """Every stage from sources to notebooks, on three small programs."""
    input:
        tables_of("tiny"),
        notebooks_of("tiny"),
        expand(rules.model.output, suite="tiny"),
        expand(rules.against_llvm_report.output, suite="tiny"),


rule against_llvm:
    """Our projectors beside the weights that LLVM itself carries through O3."""
    input:
        expand(rules.against_llvm_report.output, suite=SETTINGS.suite),


rule along_pipeline:
    """Accuracy after each pass of O3, and the passes ranked by the damage they do."""
    input:
        expand(rules.along_pipeline_report.output, suite=SETTINGS.suite),


rule cfg_changes:
    """Blocks and edges after each pass of O3."""
    input:
        expand(rules.cfg_changes_report.output, suite=SETTINGS.suite),


rule benchmark:
    """Each heuristic's time against `opt`, the cost of counting, and how time and memory grow."""
    input:
        expand(rules.ratios.output + rules.counting_report.output, suite=SETTINGS.suite),
        expand(rules.scaling.output, suite="benchmark"),


rule time_commands:
    """Each command and its API function on the suite's programs, beside compiling them."""
    input:
        expand(rules.commands_report.output, suite=SETTINGS.suite),
