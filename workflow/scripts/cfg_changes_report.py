from hotorder.experiment.csv_files import by_program
from hotorder.experiment.job import job
from hotorder.report.carried import cfg_changes
from hotorder.report.figures import save_figure

with job(snakemake) as (inputs, outputs):
    functions, programs = by_program(inputs["sizes"]), len(inputs["sizes"])
    table, figure = cfg_changes(snakemake.wildcards.suite, functions, programs)
    table.write(snakemake.wildcards.suite, outputs)
    save_figure(figure, outputs)
