from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.cells import prediction_cells, projection_cells
from hotorder.experiment.job import job
from hotorder.experiment.stages.estimate import estimate, save
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS

with job(snakemake) as (inputs, outputs):
    builds, counts = Builds.load(inputs["builds"]), Counts.load(inputs["counts"])
    methods = {name: (PREDICTORS | PROJECTORS)[name] for name in outputs}
    kind = prediction_cells if outputs.keys() & PREDICTORS else projection_cells
    cells = kind(counts.digests, counts.levels)
    for name, found in estimate(methods, cells, builds, counts).items():
        save(name, found, outputs[name])
