from hotorder.experiment.job import job
from hotorder.experiment.studies.scaling import scaling

with job(snakemake) as (inputs, outputs):
    scaling(inputs["model"]).to_parquet(outputs["rows"])
