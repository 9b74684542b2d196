from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.timer_samples import DENSE_FREQUENCY, DENSE_SECONDS, record

with job(snakemake) as (inputs, outputs):
    program = release(snakemake.params.pair, inputs["new"], inputs["driver"])
    plain, arguments = inputs["builds"], snakemake.params.pair["train"]
    record(program, plain / "none", arguments, outputs["clang"])
    record(program, plain / "none-for-BOLT", arguments, outputs["bolt"])
    record(program, plain / "none", arguments, outputs["dense"], DENSE_FREQUENCY, DENSE_SECONDS)
