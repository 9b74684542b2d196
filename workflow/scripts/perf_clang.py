from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.timer_samples import build_with_clang

with job(snakemake) as (inputs, outputs):
    program = release(snakemake.params.pair, inputs["new"], inputs["driver"])
    given = inputs["builds"] / "none", inputs["recording"], inputs["fresh"], inputs["model"]
    build_with_clang(program, *given, outputs["builds"])
