"""networkx graphs, and the attributes by which programs mark their nodes and edges."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..syntax.inputs import ProblemLike
from ..syntax.problem import Problem
from ..syntax.source import Source
from .assembly import Phrases, assemble
from .sketch import MARKS, Edge, Sketch, sketch_of

if TYPE_CHECKING:
    import networkx as nx

_NO = ("false", "0", "0.0", "no", "none", "nan", "")
# Whether there is an arrowhead at the tail, and at the head.
_HEADS = {
    **dict.fromkeys(("directed", "forward", "last", "->"), (False, True)),
    **dict.fromkeys(("back", "first", "<-"), (True, False)),
    **dict.fromkeys(("bidirected", "both", "<->"), (True, True)),
    **dict.fromkeys(("undirected", "none", "--"), (False, False)),
}
_OTHER_KINDS = re.compile(r".*(circle|directed|unknown).*|[<@o]?-+[>@o]?")


def _is_set(value: object) -> bool:
    return str(value).lower() not in _NO


def _within(attributes: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    inner = attributes.get(key)
    return inner if isinstance(inner, Mapping) else {}


def add_node(sketch: Sketch, key: Any, attributes: Mapping[str, Any]) -> None:
    spelling = sketch.add(key)
    node, graphics = sketch.nodes[spelling], _within(attributes, "graphics")
    node.marks.update(mark for mark in MARKS if _is_set(attributes.get(mark)))
    # y0 writes `hidden`, and DoWhy `observed`.
    if _is_set(attributes.get("hidden")) or not _is_set(attributes.get("observed", True)):
        node.marks.add("latent")
    label = _within(attributes, "LabelGraphics").get("text", attributes.get("label"))
    node.label = "" if label is None else str(label)
    for holder in (graphics, attributes):
        if "x" in holder and "y" in holder:
            sketch.place(spelling, (holder["x"], holder["y"]))
    if attributes.get("pos") is not None:
        sketch.place(spelling, attributes["pos"], upward=True)


def _heads(sketch: Sketch, edge: str, attributes: Mapping[str, Any]) -> tuple[bool, bool]:
    graphics = _within(attributes, "graphics")
    said = {key: attributes.get(key) for key in ("kind", "edge_type", "dir", "type", "key")}
    kinds = set()
    for key, value in (said | {"arrow": graphics.get("arrow")}).items():
        kind = "" if value is None else str(value).lower()
        if kind in _HEADS:
            kinds.add(_HEADS[kind])
        # `type` and a multigraph's keys have other uses too.
        elif kind and (key not in ("type", "key") or _OTHER_KINDS.fullmatch(kind)):
            raise sketch.unsupported(f"of the kind `{value}`", edge)
    # The R package causaleffect describes both halves of a bidirected edge as U.
    if _is_set(attributes.get("bidirected")) or attributes.get("description") == "U":
        kinds.add(_HEADS["bidirected"])
    if not _is_set(attributes.get("directed", True)):
        kinds.add(_HEADS["undirected"])
    if graphics.keys() & {"sourceArrow", "targetArrow"}:
        tail, head = (str(graphics.get(key, "none")) for key in ("sourceArrow", "targetArrow"))
        if "circle" in tail + head:
            raise sketch.unsupported("marked with a circle", edge)
        kinds.add((tail != "none", head != "none"))
    if len(kinds) > 1:
        raise sketch.error(None, f"the attributes of the edge {edge} disagree about its kind")
    return kinds.pop() if kinds else _HEADS["directed"]


def add_edge(sketch: Sketch, one: Any, other: Any, attributes: Mapping[str, Any]) -> None:
    tail, head = sketch.add(one), sketch.add(other)
    edge = f"between `{tail}` and `{head}`"
    at_tail, at_head = _heads(sketch, edge, attributes)
    if not at_tail and not at_head:
        raise sketch.unsupported("undirected", edge)
    sketch.edges.append(Edge(tail, head, at_tail) if at_head else Edge(head, tail))


def add_graph(sketch: Sketch, graph: Any) -> Sketch:
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise sketch.error(None, f"expected a networkx graph, not a {type(graph).__name__}")
    if not graph.is_directed():
        raise sketch.error(None, "the graph must be directed: undirected edges are not supported")
    sketch.title = str(graph.graph.get("title", graph.name))
    sketch.carry(graph.graph)
    # GraphML's defaults are kept apart from the nodes and edges that they apply to.
    for node, attributes in graph.nodes(data=True):
        add_node(sketch, node, {**_within(graph.graph, "node_default"), **attributes})
    keys: dict[str, Any] = {"keys": True} if graph.is_multigraph() else {}
    edges: Any = graph.edges(data=True, **keys)
    for tail, head, *key, attributes in edges:
        defaults = _within(graph.graph, "edge_default")
        add_edge(sketch, tail, head, {"key": key[0] if key else None, **defaults, **attributes})
    return sketch


def from_networkx(graph: Any, *, query: str | None = None, data: Phrases = None) -> Problem:
    """Read a `DiGraph` or a `MultiDiGraph`. An edge with `kind="bidirected"` is bidirected."""
    return assemble(add_graph(Sketch(Source("", "<graph>")), graph), query, data)


def from_y0(graph: Any, *, query: str | None = None, data: Phrases = None) -> Problem:
    """Read an `NxMixedGraph`, whose `undirected` part holds the bidirected edges."""
    sketch = Sketch(Source("", "<graph>"))
    if not hasattr(graph, "is_counterfactual"):
        raise sketch.error(None, f"expected y0's NxMixedGraph, not a {type(graph).__name__}")
    if graph.is_counterfactual():
        raise sketch.error(None, "counterfactual graphs are not supported")
    add_graph(sketch, graph.directed)
    for node in graph.undirected:
        sketch.add(node)
    for one, other in graph.undirected.edges():
        add_edge(sketch, one, other, {"kind": "bidirected"})
    return assemble(sketch, query, data)


def graph_of(sketch: Sketch) -> nx.MultiDiGraph[str]:
    import networkx as nx

    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    graph.graph.update({"title": sketch.title} if sketch.title else {}, **sketch.carried)
    for spelling, node in sketch.nodes.items():
        attributes: dict[str, Any] = {mark: True for mark in MARKS if mark in node.marks}
        attributes |= {"label": node.label} if node.label else {}
        attributes |= zip("xy", map(float, node.position or ()), strict=False)
        graph.add_node(spelling, **attributes)
    # GraphML makes ids of the keys, so no two are alike.
    for key, (tail, head, bidirected, _) in enumerate(sketch.edges):
        graph.add_edge(tail, head, key, kind="bidirected" if bidirected else "directed")
    return graph


def to_networkx(problem: ProblemLike) -> nx.MultiDiGraph[str]:
    """Each edge has a `kind`, `directed` or `bidirected`, which networkx's algorithms ignore."""
    return graph_of(sketch_of(problem))
