from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.timer_samples import build_with_bolt, find_bolt

with job(snakemake) as (inputs, outputs):
    program = release(snakemake.params.pair, inputs["new"], inputs["driver"])
    given = inputs["builds"] / "none-for-BOLT", inputs["recording"], inputs["fresh"]
    bolt = find_bolt(snakemake.params.bolt)
    build_with_bolt(snakemake.params.pair, program, *given, bolt, outputs["builds"])
