from hotorder.experiment.csv_files import by_program
from hotorder.experiment.job import job
from hotorder.report import steps
from hotorder.report.results import Results

with job(snakemake) as (inputs, outputs):
    results = Results(snakemake.wildcards.suite, inputs)
    steps.table(results, by_program(inputs["rows"])).write(results.suite, outputs)
