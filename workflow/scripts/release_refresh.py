import pandas as pd

from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.stale_overlap import measure, refresh_release

with job(snakemake) as (inputs, outputs):
    pair, stale = snakemake.params.pair, inputs["stale"]
    old, new = (release(pair, inputs[side], inputs["driver"]) for side in ("old", "new"))
    refreshed = {name: outputs[name] for name in ("hash", "histogram", "refreshed")}
    report = refresh_release(old, new, stale, inputs["model"], refreshed)
    row = measure(pair, new, report, {"stale": stale, **refreshed}, inputs["fresh"])
    pd.DataFrame([{"library": snakemake.wildcards.pair, **row}]).to_parquet(outputs["row"])
