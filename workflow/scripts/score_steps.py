from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.job import job
from hotorder.experiment.studies.steps import score_steps

with job(snakemake) as (inputs, outputs):
    builds, counts = Builds.load(inputs["builds"]), Counts.load(inputs["counts"])
    score_steps(builds, counts, snakemake.params.heuristics).to_parquet(outputs["rows"])
