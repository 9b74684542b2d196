from hotorder.experiment.job import job
from hotorder.report import questions
from hotorder.report.results import Results

with job(snakemake) as (inputs, outputs):
    results = Results(snakemake.wildcards.suite, inputs, snakemake.params.model)
    questions.table(snakemake.wildcards.question, results).write(results.suite, outputs)
