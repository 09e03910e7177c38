"""What stops the c-factor prover, even if every study had measured everything."""

from collections.abc import Sequence
from typing import NamedTuple

from ..kernel.diagram import Diagram
from ..kernel.terms import Prob
from ..tactics.districts import districts
from .blocks import Miss, Planner


class Obstruction(NamedTuple):
    """A block of mechanisms that the query depends on, and why each study fails to give it."""

    block: int
    misses: tuple[Miss, ...]


def find_obstruction(diagram: Diagram, query: Prob, data: Sequence[Prob]) -> Obstruction | None:
    """If there is one, the query is not identifiable from these data, nor from fuller ones."""
    hidden = diagram.latent & ~query.variables
    full = [Prob(diagram.variables & ~hidden & ~study.do, 0, *study[2:5]) for study in data]
    planner = Planner(diagram, query, list(dict.fromkeys(full)))
    given = planner.options(0)
    blocks = [
        block for block in districts(planner.graph, planner.needed, hidden) if block not in given
    ]
    if not blocks:
        return None
    block = min(blocks, key=int.bit_count)
    misses = [planner.tower(study, block, hidden) for study in full]
    pairs = zip(data, misses, strict=True)
    return Obstruction(block, tuple(m._replace(study=s) for s, m in pairs if isinstance(m, Miss)))
