import os
import tempfile
from pathlib import Path

from hotorder.experiment.job import job
from hotorder.experiment.studies.command_times import measure
from hotorder.experiment.suites import open_suite

with job(snakemake) as (inputs, outputs), tempfile.TemporaryDirectory() as scratch:
    suite, program = open_suite(snakemake.params.suite), snakemake.wildcards.program
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # `api.profile` lets the program print
    rows = measure(suite.recipe(program, Path(scratch)), suite.runs(program)[0], inputs["model"])
    rows.assign(program=program).to_parquet(outputs["rows"])
