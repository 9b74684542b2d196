from hotorder.experiment.job import job
from hotorder.experiment.stages.profile import require_a_program

with job(snakemake) as (inputs, _):
    require_a_program(inputs["counts"])
