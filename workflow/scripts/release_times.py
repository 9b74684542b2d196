from hotorder.experiment.csv_files import write_csv
from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.stale_speed import time

with job(snakemake) as (inputs, outputs):
    params, library = snakemake.params, snakemake.wildcards.pair
    program = release(params.pair, inputs["new"], inputs["driver"])
    rows = time(
        library, params.pair, program, [inputs["builds"], *inputs["converted"]], params.rounds
    )
    write_csv(rows, outputs["times"])
