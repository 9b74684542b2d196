from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.job import job
from hotorder.experiment.studies.carried import score_carried

with job(snakemake) as (inputs, outputs):
    builds, counts = Builds.load(inputs["builds"]), Counts.load(inputs["counts"])
    score_carried(builds, counts).to_parquet(outputs["rows"])
