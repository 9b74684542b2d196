"""The Hash projector as the authors' artifact has it, which gave the published figures."""

from functools import partial

from hotorder.match.hash_artifact import match
from hotorder.project.template import project_by, summed

project = partial(project_by, match, summed)
