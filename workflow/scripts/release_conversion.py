import pandas as pd

from hotorder.experiment.job import job
from hotorder.experiment.studies.conversions import SIDES, convert
from hotorder.experiment.studies.releases import release

with job(snakemake) as (inputs, outputs):
    params, wildcards = snakemake.params, snakemake.wildcards
    programs = [release(params.pair, inputs[side], inputs["driver"]) for side in SIDES]
    rows = convert(
        wildcards.conversion,
        params.pair,
        programs,
        inputs["fresh"],
        params.newer,
        inputs["model"],
        outputs["builds"],
    )
    about = {"library": wildcards.pair, "held out": "yes" if params.pair.get("held_out") else "no"}
    pd.DataFrame([about | row for row in rows]).to_parquet(outputs["rows"])
