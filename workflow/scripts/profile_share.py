from hotorder.experiment.job import job
from hotorder.experiment.stages.profile import profile_share

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    share = slice(int(snakemake.wildcards.share), None, params.shares)
    profile_share(params.suite, program, inputs["builds"], params.limits, share, outputs["share"])
