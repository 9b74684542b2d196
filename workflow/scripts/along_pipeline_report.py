from hotorder.experiment.csv_files import by_program
from hotorder.experiment.job import job
from hotorder.report.carried import along_pipeline
from hotorder.report.figures import save_figure

with job(snakemake) as (inputs, outputs):
    rows, sizes = by_program(inputs["rows"]), by_program(inputs["sizes"])
    table, figure = along_pipeline(snakemake.wildcards.suite, rows, sizes)
    table.write(snakemake.wildcards.suite, outputs)
    save_figure(figure, outputs)
