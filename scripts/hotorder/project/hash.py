"""The Hash projector: blocks are matched by their opcodes, operands and neighbours."""

from functools import partial

from hotorder.match.hash import match
from hotorder.project.template import copied, project_by, repaired

project = partial(project_by, match, repaired)
unrepaired = partial(project_by, match, copied)
