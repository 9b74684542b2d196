from hotorder.experiment.job import job
from hotorder.report import differences
from hotorder.report.results import Results

with job(snakemake) as (inputs, outputs):
    results = Results(snakemake.wildcards.suite, inputs)
    differences.table(results).write(results.suite, outputs)
