from hotorder.experiment.job import job
from hotorder.experiment.studies.decisions import time
from hotorder.experiment.suites import open_suite

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    training = open_suite(params.suite).runs(program)[0]
    time(program, training, inputs["builds"], params.rounds).to_parquet(outputs["times"])
