import pandas as pd

from hotorder.experiment.csv_files import write_csv
from hotorder.experiment.job import job
from hotorder.experiment.studies.generated.study import score_seed

with job(snakemake) as (inputs, outputs):
    seeds = range(int(snakemake.wildcards.first), int(snakemake.wildcards.last) + 1)
    write_csv(pd.DataFrame(score_seed(seed, inputs["model"]) for seed in seeds), outputs["rows"])
