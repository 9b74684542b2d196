from hotorder.experiment.job import job
from hotorder.report import speed
from hotorder.report.results import Results

with job(snakemake) as (inputs, outputs):
    results = Results(snakemake.wildcards.suite, inputs)
    speed.ratios(results).write(results.suite, outputs)
