from pathlib import Path

from snakemake.utils import min_version

min_version("9.0")

ROOT = Path(workflow.basedir)


configfile: ROOT / "config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/fetch.smk"
include: "workflow/rules/build.smk"
include: "workflow/rules/profile.smk"
include: "workflow/rules/estimate.smk"
include: "workflow/rules/llm.smk"
include: "workflow/rules/learn.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/stale.smk"


rule all_tables:
    """The tables of RQ1 to RQ7, and the summary files behind them."""
    default_target: True
    input:
        expand(rules.table.output, suite=SETTINGS.suite, question=QUESTIONS),


rule figure_per_pass:
    """The thesis's Figure 5.1."""
    input:
        expand(rules.per_pass.output, suite=SETTINGS.suite),
