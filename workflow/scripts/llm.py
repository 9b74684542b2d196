from hotorder.experiment.job import job
from hotorder.experiment.stages.llm import answer

with job(snakemake) as (inputs, outputs):
    section = snakemake.params.llm
    answer(inputs["builds"], inputs["counts"], section, outputs["estimates"], outputs["answers"])
