from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.job import job
from hotorder.experiment.stages.score import score

with job(snakemake) as (inputs, outputs):
    builds, counts = Builds.load(inputs["builds"]), Counts.load(inputs["counts"])
    estimates = dict(zip(snakemake.params.heuristics, inputs["estimates"], strict=True))
    for folder in inputs["llm"]:  # there is one if a language model was run
        estimates["llm"] = folder / f"{snakemake.wildcards.program}.npz"
    score(builds, counts, estimates, outputs["rows"], outputs["sums"])
