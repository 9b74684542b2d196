"""Filling out a partial profile: the thesis's Algorithm 8.

After He, Mestre, Pupyrev, Wang and Yu, "Profile Inference Revisited".
"""

from collections.abc import Mapping

from hotorder.core.cfg import Edge, Graph
from hotorder.core.profile import Profile
from hotorder.flow.islands import join_islands
from hotorder.flow.network import cheapest_flow
from hotorder.flow.rebalance import rebalance


def repair(graph: Graph, blocks: Mapping[int, float], edges: Mapping[Edge, float]) -> Profile:
    """The conserved flow closest to the known counts. A count that is absent is unknown, not 0.

    >>> diamond = Graph("f", ("top", "left", "right", "end"), ((1, 2), (3,), (3,), ()))
    >>> repair(diamond, {0: 10}, {}).blocks
    [10, 5, 5, 10]
    """
    if not any(blocks.values()) and not any(edges.values()):
        return Profile.zero(graph)
    profile = cheapest_flow(graph, blocks, edges)
    profile = join_islands(profile)
    profile = rebalance(profile, known=blocks.keys())
    assert profile.is_conserved(), f"repair broke the flow of {graph.name}"
    return profile
