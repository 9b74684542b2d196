from hotorder.experiment.job import job
from hotorder.experiment.studies.carried_builds import build_walk

with job(snakemake) as (inputs, outputs):
    build_walk(inputs["levels"], inputs["counts"], outputs["builds"], outputs["sizes"])
