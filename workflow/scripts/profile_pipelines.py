from hotorder.experiment.job import job
from hotorder.experiment.stages.pipelines import profile_pipelines

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    profile_pipelines(
        params.suite, program, inputs["builds"], inputs["levels"], params.limits, outputs["counts"]
    )
