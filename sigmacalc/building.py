"""Problems from Python objects."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from .syntax.problem import Problem
from .syntax.source import InputError, Source, suggestion

Edge = tuple[Hashable, Hashable]


def build(
    arrows: Iterable[Edge] | Any,
    *,
    confounded: Iterable[Edge] = (),
    variables: Iterable[Hashable] = (),
    latent: Iterable[Hashable] = (),
    differs: Mapping[Hashable, Iterable[Hashable]] | Iterable[Hashable] | None = None,
    policies: Iterable[str] = (),
    data: Iterable[str] = (),
    query: str | None = None,
    title: str = "",
) -> Problem:
    """`arrows` is a networkx `DiGraph` or pairs (cause, effect); `variables` adds lone ones.

    `differs` lists the variables for an unmarked source, or maps each source's label to them.
    A node that is not a name gets one, and terms may also spell it in double quotes.
    """
    from .formats.assembly import assemble, listed
    from .formats.networks import add_edge, add_graph
    from .formats.sketch import Sketch

    sketch = Sketch(Source(""))
    graph: Any = arrows
    if hasattr(graph, "is_directed"):
        if not graph.is_directed():
            raise InputError("the graph must be directed; pass bidirected edges as `confounded`")
        add_graph(sketch, graph)
        arrows = ()
    for variable in listed(variables):
        sketch.add(variable)
    for kind, pairs in (("directed", arrows), ("bidirected", confounded)):
        for pair in pairs:
            ends = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else []
            if len(ends) != 2:
                raise InputError(f"expected a list of pairs, as in [('X', 'Y')]; found {pair!r}")
            add_edge(sketch, ends[0], ends[1], {"kind": kind})
    for spelling in map(str, listed(latent)):
        if spelling not in sketch.nodes:
            raise InputError(
                f"`{spelling}` is not in the graph{suggestion(spelling, sketch.nodes)}"
            )
        sketch.nodes[spelling].marks.add("latent")
    sketch.title = title or sketch.title
    return assemble(sketch, query, data, policies, differs)
