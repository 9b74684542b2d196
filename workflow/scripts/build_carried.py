from hotorder.experiment.job import job
from hotorder.experiment.studies.carried_builds import build_carried

with job(snakemake) as (inputs, outputs):
    build_carried(inputs["levels"], inputs["counts"], outputs["builds"])
