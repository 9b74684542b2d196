import tempfile
from pathlib import Path

import pandas as pd

from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import release
from hotorder.experiment.studies.timer_samples import DENSE_FREQUENCY, reading_times, record
from hotorder.report.timer_samples import reading

with job(snakemake) as (inputs, outputs), tempfile.TemporaryDirectory() as folder:
    params, plain, data = snakemake.params, inputs["builds"] / "none", Path(folder, "perf.data")
    program = release(params.pair, inputs["new"], inputs["driver"])
    record(program, plain, params.pair["train"], data, DENSE_FREQUENCY, params.seconds)
    reading(pd.DataFrame([reading_times(plain, data)])).write(snakemake.wildcards.suite, outputs)
