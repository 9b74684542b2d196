import pandas as pd

from hotorder.experiment.job import job
from hotorder.report import speed

with job(snakemake) as (inputs, outputs):
    speed.scaling(pd.read_parquet(inputs["rows"])).write("generated", outputs)
