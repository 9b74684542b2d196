from hotorder.experiment.job import job
from hotorder.experiment.stages.learn import by_family
from hotorder.predict.learned.train import committee

with job(snakemake) as (inputs, outputs):
    examples, functions = by_family(inputs["examples"], snakemake.params.families)
    outputs["model"].write_bytes(committee(examples, functions))
