from hotorder.experiment.job import job
from hotorder.experiment.studies.generated.study import shrink_refreshes

with job(snakemake) as (inputs, outputs):
    shrink_refreshes(inputs["programs"], snakemake.params.worst, inputs["model"], outputs["folder"])
