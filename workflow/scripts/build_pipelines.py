from hotorder.experiment.job import job
from hotorder.experiment.stages.pipelines import build_pipelines

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    build_pipelines(params.suite, program, inputs["levels"], params.pipelines, outputs["builds"])
