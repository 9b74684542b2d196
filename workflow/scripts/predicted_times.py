import pandas as pd

from hotorder.experiment.csv_files import write_csv
from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.stale_speed import time

with job(snakemake) as (inputs, outputs):
    pair, rounds, library = snakemake.params.pair, snakemake.params.rounds, snakemake.wildcards.pair
    program = release(pair, inputs["new"], inputs["driver"])
    rows = [
        time(f"{library} {number}", pair | {"test": pair[key]}, program, [inputs["builds"]], rounds)
        for number, key in enumerate(("train", "test"), start=1)
    ]
    write_csv(pd.concat(rows), outputs["times"])
