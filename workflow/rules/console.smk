# What a run prints at its start and at its end. The progress bar between them is the logger plugin
# that the profiles name.
from copy import deepcopy

from hotorder.experiment import last_run

# These come before anything reads or changes the config.
LAST_TARGETS = last_run.recall_for_report(config)
GIVEN_CONFIG = deepcopy(config)


def announce():
    logger.info(f"hotorder: {llvm_in_use()}")
    for suite in suites_of_run():
        logger.info(f"hotorder: the suite is {suite}")


def conclude():
    """Print the headlines of each suite, and keep the targets for `--report`."""
    from hotorder.report.headline import headlines  # pandas is slow to import

    for suite in suites_of_run():
        folder = results_of(suite)
        lines = headlines(suite, folder, outputs_of_run(), PUBLISHED["published_programs"])
        done = f"hotorder: done; the suite is {suite}, see {folder}/ (the run {run_name(suite)})"
        logger.info("\n".join([*lines, done]))
    targets = {str(file) for job in workflow.dag.targetjobs for file in job.output or job.input}
    last_run.remember(GIVEN_CONFIG, targets)
