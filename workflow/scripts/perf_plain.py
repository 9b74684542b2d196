from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.timer_samples import build_sampled

with job(snakemake) as (inputs, outputs):
    program = release(snakemake.params.pair, inputs["new"], inputs["driver"])
    build_sampled(program, outputs["builds"])
