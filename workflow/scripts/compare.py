import sys
from pathlib import Path

from hotorder.experiment.finished import FinishedRun
from hotorder.experiment.job import job
from hotorder.report import compare

with job(snakemake) as (_, outputs):
    table = compare.table(*(FinishedRun(Path(folder)) for folder in snakemake.params.runs))
    table.write(snakemake.params.suite, outputs)
    print(f"hotorder: {compare.summary(table.frame)}; see {outputs['markdown']}", file=sys.stderr)
