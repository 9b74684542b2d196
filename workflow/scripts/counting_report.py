import pandas as pd

from hotorder.experiment.job import job
from hotorder.report import speed

with job(snakemake) as (inputs, outputs):
    rows = pd.concat(map(pd.read_parquet, inputs["rows"]))
    speed.counting(rows).write(snakemake.wildcards.suite, outputs)
