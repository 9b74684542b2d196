import pandas as pd

from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.timer_samples import accuracy

with job(snakemake) as (inputs, outputs):
    program = release(snakemake.params.pair, inputs["new"], inputs["driver"])
    given = inputs["builds"] / "none", inputs["recording"], inputs["fresh"], inputs["model"]
    held_out = "yes" if snakemake.params.pair.get("held_out") else "no"
    about = {"library": snakemake.wildcards.pair, "held out": held_out}
    pd.DataFrame([about | row for row in accuracy(program, *given)]).to_parquet(outputs["rows"])
