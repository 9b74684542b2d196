from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.job import job
from hotorder.experiment.stages.estimate import estimate, save
from hotorder.experiment.stages.held_out import held_out_cells
from hotorder.predict import PREDICTORS
from hotorder.predict.driver import with_model

with job(snakemake) as (inputs, outputs):
    builds, counts = Builds.load(inputs["builds"]), Counts.load(inputs["counts"])
    cells = held_out_cells(inputs["model"], builds, counts)
    methods = {"learned": with_model(PREDICTORS["learned"], inputs["model"])}
    save("learned", estimate(methods, cells, builds, counts)["learned"], outputs["estimates"])
