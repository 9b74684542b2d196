"""The Histogram projector: loops and blocks are matched by how often each opcode occurs."""

from functools import partial

from hotorder.match.histogram import match
from hotorder.project.template import copied, project_by, repaired

project = partial(project_by, match, repaired)
unrepaired = partial(project_by, match, copied)
