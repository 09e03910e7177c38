"""GML."""

import re
from typing import Any

import networkx as nx

from ..syntax.inputs import ProblemLike, Text
from ..syntax.problem import Problem
from .assembly import Phrases, assemble
from .networks import add_graph, graph_of
from .sketch import Sketch, as_typed, sketch_of


def named(graph: Any, keys: tuple[str, ...]) -> Any:
    """A graph with its nodes called by the first of these attributes that tells them all apart."""
    for key in keys:
        names = {node: str(each[key]) for node, each in graph.nodes(data=True) if key in each}
        if len(set(names.values())) == len(graph):
            return nx.relabel_nodes(graph, names)
    return graph


def from_gml(text: Text, *, query: str | None = None, data: Phrases = None) -> Problem:
    """Read GML, or a `Path`."""
    sketch = Sketch(as_typed(text))
    # networkx alone asks a file to declare that X -> Y may stand beside X <-> Y.
    declared = re.sub(r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", sketch.source.text, count=1)
    try:
        graph = nx.parse_gml(declared.split("\n"), label="id")
    except nx.NetworkXError as error:
        message = str(error).partition("\n")[0]
        place = re.search(r" at \((\d+), \d+\)$", message)
        offset = sketch.start_of(int(place[1])) if place else None
        message = message[: place.start()] if place else message
        raise sketch.error(offset, f"this is not valid GML: {message[:200]}") from None
    except (TypeError, ValueError, AttributeError, IndexError, RecursionError):
        raise sketch.error(None, "this is not valid GML: a value has the wrong form") from None
    return assemble(add_graph(sketch, named(graph, ("name", "label"))), query, data)


def to_gml(problem: ProblemLike) -> str:
    graph = graph_of(sketch_of(problem))
    for _, attributes in graph.nodes(data=True):
        # GML's `label` is the node's name; these two are where editors look.
        if "label" in attributes:
            attributes["LabelGraphics"] = {"text": attributes.pop("label")}
        if "x" in attributes:
            attributes["graphics"] = {key: attributes.pop(key) for key in "xy"}
    return "".join(f"{line}\n" for line in nx.generate_gml(graph))
