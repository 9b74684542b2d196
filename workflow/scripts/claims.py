from hotorder.experiment.job import job
from hotorder.report import claims
from hotorder.report.results import Results

with job(snakemake) as (inputs, outputs):
    results = Results(snakemake.wildcards.suite, inputs, snakemake.params.model)
    claims.table(results, inputs["rows"], snakemake.params.replayed).write(results.suite, outputs)
