from hotorder.experiment.job import job
from hotorder.experiment.studies.generated.study import shrink_projections

with job(snakemake) as (inputs, outputs):
    shrink_projections(inputs["programs"], snakemake.params.worst, outputs["folder"])
