from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.cells import prediction_cells, projection_cells
from hotorder.experiment.job import job
from hotorder.experiment.stages.estimate import estimate, save
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS

with job(snakemake) as (inputs, outputs):
    builds, counts = Builds.load(inputs["builds"]), Counts.load(inputs["counts"])
    files = {path.parent.name: path for path in outputs["estimates"]}
    methods = {name: (PREDICTORS | PROJECTORS)[name] for name in files}
    kind = prediction_cells if files.keys() & PREDICTORS else projection_cells
    cells = kind(counts.digests, counts.levels)
    for name, found in estimate(methods, cells, builds, counts).items():
        save(name, found, files[name])
