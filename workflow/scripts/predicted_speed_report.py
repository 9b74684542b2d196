import pandas as pd

from hotorder.experiment.csv_files import read_csv
from hotorder.experiment.job import job
from hotorder.report import predicted
from hotorder.report.figures import save_figure

with job(snakemake) as (inputs, outputs):
    table, figure = predicted.speed(pd.concat(map(read_csv, inputs["times"])))
    table.write(snakemake.wildcards.suite, outputs)
    save_figure(figure, outputs)
