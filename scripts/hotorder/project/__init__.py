"""Projectors, which carry a profile over: `project(reference, profiles, target) -> profiles`.

A projector leaves out the functions that it finds no trace of in the reference.
"""

from hotorder.core.cfg import Detail
from hotorder.core.method import Method

_PROVENANCE = Method(
    "hotorder.project.provenance:project",
    Detail.ORIGINS | Detail.CASES | Detail.COMPARISONS | Detail.STRIDES | Detail.WEIGHTS,
    ours=True,
)

PROJECTORS = {
    "hash-artifact": Method("hotorder.project.hash_artifact:project", Detail.INSTRUCTIONS),
    "histogram-artifact": Method("hotorder.project.histogram_artifact:project", Detail.OPCODES),
    "hash": Method("hotorder.project.hash:project", Detail.INSTRUCTIONS),
    "histogram": Method("hotorder.project.histogram:project", Detail.OPCODES),
    "provenance": _PROVENANCE._replace(contexts=True),
    "provenance-edges": _PROVENANCE,
    "hash-unrepaired": Method("hotorder.project.hash:unrepaired", Detail.INSTRUCTIONS),
    "histogram-unrepaired": Method("hotorder.project.histogram:unrepaired", Detail.OPCODES),
}
DEFAULT_PROJECTOR = "provenance"
