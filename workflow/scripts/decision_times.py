from hotorder.experiment.job import job
from hotorder.experiment.studies.decisions import time
from hotorder.experiment.suites import open_suite

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    runs = open_suite(params.suite).runs(program)
    time(program, runs, inputs["builds"], params.rounds).to_parquet(outputs["times"])
