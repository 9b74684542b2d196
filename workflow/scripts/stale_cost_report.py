import pandas as pd

from hotorder.experiment.job import job
from hotorder.report import stale

with job(snakemake) as (inputs, outputs):
    table = stale.cost(pd.concat(map(pd.read_parquet, inputs["rows"])))
    table.write(snakemake.wildcards.suite, outputs)
