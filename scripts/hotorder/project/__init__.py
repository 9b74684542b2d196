"""Projectors, which carry a profile over: `project(reference, profiles, target) -> profiles`.

A projector leaves out the functions that it finds no trace of in the reference.
"""

from hotorder.core.cfg import Detail
from hotorder.core.method import Method

PROJECTORS = {
    "hash": Method("hotorder.project.hash:project", Detail.INSTRUCTIONS),
    "histogram": Method("hotorder.project.histogram:project", Detail.OPCODES),
    "provenance": Method(
        "hotorder.project.provenance:project",
        Detail.ORIGINS | Detail.CASES | Detail.WEIGHTS,
        ours=True,
    ),
    "hash-unrepaired": Method("hotorder.project.hash:unrepaired", Detail.INSTRUCTIONS),
    "histogram-unrepaired": Method("hotorder.project.histogram:unrepaired", Detail.OPCODES),
}
DEFAULT_PROJECTOR = "provenance"
