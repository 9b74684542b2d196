import pandas as pd

from hotorder.experiment.job import job
from hotorder.report import models

with job(snakemake) as (inputs, outputs):
    models.table(pd.read_parquet(inputs["rows"])).write(snakemake.wildcards.suite, outputs)
