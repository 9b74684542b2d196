import pandas as pd

from hotorder.experiment.job import job
from hotorder.experiment.studies.predicted import build
from hotorder.experiment.studies.releases import release

with job(snakemake) as (inputs, outputs):
    program = release(snakemake.params.pair, inputs["new"], inputs["driver"])
    costs = build(program, inputs["fresh"], inputs["model"], outputs["builds"])
    pd.DataFrame([{"library": snakemake.wildcards.pair} | costs]).to_parquet(outputs["row"])
