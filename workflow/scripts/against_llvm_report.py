from hotorder.experiment.csv_files import by_program
from hotorder.experiment.job import job
from hotorder.report.carried import against_llvm
from hotorder.report.figures import save_figure

with job(snakemake) as (inputs, outputs):
    table, figure = against_llvm(snakemake.wildcards.suite, by_program(inputs["rows"]))
    table.write(snakemake.wildcards.suite, outputs)
    save_figure(figure, outputs)
