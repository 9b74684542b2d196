from hotorder.experiment.job import job
from hotorder.report import claims
from hotorder.report.results import Results

with job(snakemake) as (inputs, outputs):
    results = Results(snakemake.wildcards.suite, inputs, snakemake.params.model)
    table = claims.table(results, snakemake.params.replayed)
    table.write(results.suite, outputs)
