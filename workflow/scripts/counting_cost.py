import tempfile
from pathlib import Path

import pandas as pd

from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.job import job
from hotorder.experiment.studies.counting_cost import measure
from hotorder.experiment.suites import open_suite

with job(snakemake) as (inputs, outputs), tempfile.TemporaryDirectory() as scratch:
    suite, program = open_suite(snakemake.params.suite), snakemake.wildcards.program
    training = Counts.load(inputs["counts"]).inputs[:1]  # none if the program is excluded
    runs = [run for run in suite.runs(program) if run.number in training] if training else []
    builds = Builds.load(inputs["builds"])
    rows = [measure(suite.recipe(program, Path(scratch)), run, builds) for run in runs]
    pd.DataFrame(rows).assign(program=program).to_parquet(outputs["rows"])
