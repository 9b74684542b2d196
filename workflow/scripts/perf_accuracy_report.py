import pandas as pd

from hotorder.experiment.job import job
from hotorder.report import timer_samples
from hotorder.report.figures import save_figure

with job(snakemake) as (inputs, outputs):
    table, figure = timer_samples.accuracy(pd.concat(map(pd.read_parquet, inputs["rows"])))
    table.write(snakemake.wildcards.suite, outputs)
    save_figure(figure, outputs)
