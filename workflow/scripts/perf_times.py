from hotorder.experiment.csv_files import write_csv
from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.stale_speed import time

with job(snakemake) as (inputs, outputs):
    params, folders = snakemake.params, [inputs[name] for name in ("builds", "clang", "bolt")]
    program = release(params.pair, inputs["new"], inputs["driver"])
    rows = time(snakemake.wildcards.pair, params.pair, program, folders, params.rounds)
    write_csv(rows, outputs["times"])
