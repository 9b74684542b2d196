import pandas as pd

from hotorder.experiment.csv_files import read_csv, write_csv
from hotorder.experiment.job import job
from hotorder.report import generated

with job(snakemake) as (inputs, outputs):
    seeds = pd.concat(map(read_csv, inputs["batches"]))
    write_csv(seeds.round(3), outputs["programs"])
    generated.table(seeds).write(snakemake.wildcards.suite, outputs)
