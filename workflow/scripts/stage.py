"""What every rule runs: the function that `params.stage` names, with the rule's own names.

It is given each input, output, param and wildcard that it has an argument for. The other params
are there only so that a change in them reruns the job.
"""

import gc
import inspect
import logging
import pkgutil
import sys
from pathlib import Path
from typing import Any

from hotorder.core.errors import HotorderError


def main(job: Any) -> None:
    logging.basicConfig(filename=job.log[0], filemode="w", format="%(asctime)s %(message)s")
    logging.getLogger("hotorder").setLevel(logging.INFO)
    gc.set_threshold(200_000)  # IR is many small objects and no cycles
    stage = pkgutil.resolve_name(f"hotorder.experiment.{job.params.stage.split()[0]}")
    files = {
        name: Path(value) if isinstance(value, str) else [Path(item) for item in value]
        for name, value in [*job.input.items(), *job.output.items()]
    }
    known = dict(job.wildcards.items()) | dict(job.params.items()) | files
    wanted = inspect.signature(stage).parameters
    try:
        stage(**{name: value for name, value in known.items() if name in wanted})
    except (HotorderError, OSError) as error:
        logging.error(error)
        sys.exit(f"hotorder: {error}")


if __name__ == "__main__":
    main(snakemake)  # type: ignore[name-defined]
