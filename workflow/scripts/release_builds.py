from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.stale_speed import build

with job(snakemake) as (inputs, outputs):
    program = release(snakemake.params.pair, inputs["new"], inputs["driver"])
    profiles = {name: inputs[name] for name in ("stale", "refreshed", "fresh")}
    build(snakemake.params.pair, program, profiles, inputs["model"], outputs["builds"])
