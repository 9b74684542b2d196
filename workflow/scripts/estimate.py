from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.cells import prediction_cells, projection_cells
from hotorder.experiment.job import job
from hotorder.experiment.stages.estimate import estimate, save
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS

with job(snakemake) as (inputs, outputs):
    builds, counts = Builds.load(inputs["builds"]), Counts.load(inputs["counts"])
    heuristic = snakemake.wildcards.heuristic
    kind = prediction_cells if heuristic in PREDICTORS else projection_cells
    cells = kind(counts.digests, counts.levels)
    found = estimate((PREDICTORS | PROJECTORS)[heuristic], cells, builds, counts)
    save(heuristic, found, outputs["estimates"], outputs["timing"])
