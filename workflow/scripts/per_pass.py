from hotorder.experiment.job import job
from hotorder.report.figures import save_figure
from hotorder.report.per_pass import per_pass
from hotorder.report.results import Results

with job(snakemake) as (inputs, outputs):
    save_figure(per_pass(Results(snakemake.wildcards.suite, inputs)), outputs)
