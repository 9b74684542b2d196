import tempfile
from pathlib import Path

from hotorder.experiment.job import job
from hotorder.experiment.studies.decisions import build
from hotorder.experiment.suites import open_suite

with job(snakemake) as (inputs, outputs), tempfile.TemporaryDirectory() as scratch:
    suite, program = open_suite(snakemake.params.suite), snakemake.wildcards.program
    recipe, training = suite.recipe(program, Path(scratch)), suite.runs(program)[0]
    counts = build(recipe, training, inputs["model"], outputs["builds"])
    counts.assign(program=program).to_parquet(outputs["rows"])
