import pandas as pd

from hotorder.experiment.job import job
from hotorder.report import predicted

with job(snakemake) as (inputs, outputs):
    table = predicted.cost(pd.concat(map(pd.read_parquet, inputs["rows"])))
    table.write(snakemake.wildcards.suite, outputs)
