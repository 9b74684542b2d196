import pandas as pd

from hotorder.experiment.job import job
from hotorder.report import predicted

with job(snakemake) as (inputs, outputs):
    counts, runs = (pd.concat(map(pd.read_parquet, inputs[name])) for name in ("rows", "times"))
    predicted.decisions(counts, runs).write(snakemake.wildcards.suite, outputs)
