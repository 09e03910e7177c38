"""GraphML."""

import re
import warnings
from io import BytesIO
from typing import Any
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

import networkx as nx

from ..syntax.inputs import ProblemLike, Text
from ..syntax.problem import Problem
from .assembly import Phrases, assemble
from .gml import named
from .networks import add_graph, graph_of
from .sketch import Sketch, as_typed, sketch_of


def _root(sketch: Sketch) -> ElementTree.Element:
    text = sketch.source.text
    if "<!ENTITY" in text:
        raise sketch.error(text.index("<!ENTITY"), "entity declarations are not supported")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        line, column = error.position
        offset = sum(len(each) + 1 for each in text.split("\n")[: line - 1]) + column
        message = f"this is not valid XML: {ErrorString(error.code)}"
        raise sketch.error(min(offset, len(text)), message) from None
    if (count := len(root.findall(".//{*}graph"))) != 1:
        raise sketch.error(None, f"expected one graph, with none nested in it, but found {count}")
    if root.find(".//{*}hyperedge") is not None:
        raise sketch.error(None, "hyperedges are not supported")
    return root


def _prepare_edges(sketch: Sketch, root: ElementTree.Element) -> list[dict[str, str]]:
    """Number the edges, so that networkx merges none. Returns the arrowheads that yEd drew."""
    nodes = {node.get("id") for node in root.iterfind(".//{*}node")}
    graph = root.findall(".//{*}graph")[0]
    default = str(graph.get("edgedefault") == "directed")
    graph.set("edgedefault", "directed")
    drawn = []
    for number, edge in enumerate(root.iterfind(".//{*}edge")):
        between = f"between `{edge.get('source')}` and `{edge.get('target')}`"
        if not {edge.get("source"), edge.get("target")} <= nodes - {None}:
            raise sketch.error(None, f"the edge {between} has an end that is not a node")
        if edge.attrib.pop("directed", default).lower() not in ("true", "1"):
            raise sketch.unsupported("undirected", between)
        edge.set("id", str(number))
        arrows = edge.find(".//{*}Arrows")
        drawn.append({} if arrows is None else {f"{end}Arrow": v for end, v in arrows.items()})
    return drawn


def from_graphml(text: Text, *, query: str | None = None, data: Phrases = None) -> Problem:
    """Read GraphML, or a `Path`."""
    sketch = Sketch(as_typed(text))
    root = _root(sketch)
    drawn = _prepare_edges(sketch, root)
    try:
        if not root.tag.startswith("{"):
            root.set("xmlns", "http://graphml.graphdrawing.org/xmlns")
        # The warnings are about ports and untyped keys, which do not change the graph.
        with warnings.catch_warnings(action="ignore"):
            graph: Any = nx.parse_graphml(
                ElementTree.tostring(root, "unicode"), force_multigraph=True
            )
    except (nx.NetworkXError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise sketch.error(None, f"this is not valid GraphML: {error}") from None
    for _, _, number, attributes in graph.edges(keys=True, data=True):
        attributes["graphics"] = drawn[number]
    # Editors number their nodes, and keep the names elsewhere. In our own files, n1 is a name.
    numbered = all(re.fullmatch(r"n?\d+", node) for node in graph)
    if numbered and graph.graph.get("creator") != "sigmacalc":
        graph = named(graph, ("name", "label"))
    return assemble(add_graph(sketch, graph), query, data)


def to_graphml(problem: ProblemLike) -> str:
    graph, output = graph_of(sketch_of(problem)), BytesIO()
    graph.graph["creator"] = "sigmacalc"
    nx.write_graphml_xml(graph, output, named_key_ids=True)
    return output.getvalue().decode()
