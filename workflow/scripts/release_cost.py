import pandas as pd

from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.stale_cost import measure

with job(snakemake) as (inputs, outputs):
    pair = snakemake.params.pair
    old, new = (release(pair, inputs[side], inputs["driver"]) for side in ("old", "new"))
    row = measure(old, new, inputs["stale"], inputs["fresh"], inputs["model"])
    pd.DataFrame([{"library": snakemake.wildcards.pair, **row}]).to_parquet(outputs["row"])
