from hotorder.experiment.job import job
from hotorder.experiment.stages.learn import by_family
from hotorder.experiment.studies.models import compare

with job(snakemake) as (inputs, outputs):
    examples, _ = by_family(inputs["examples"], snakemake.params.families)
    compare(examples).to_parquet(outputs["rows"])
