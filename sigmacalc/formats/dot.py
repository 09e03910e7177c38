"""Graphviz's DOT."""

import html
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any

from ..syntax.inputs import ProblemLike, Text
from ..syntax.problem import Problem
from ..syntax.source import MAX_EDGES
from .assembly import Phrases, assemble
from .networks import add_edge, add_node
from .sketch import CARRIED, MARKS, Sketch, as_typed, sketch_of

_STRING_OR_COMMENT = r'"(?:\\.|[^"\\])*+"|/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*'
_HTML = r"(?<==)\s*<(?:[^<>]|<[^<>]*+>)*+>"
_ONE_READER = Lock()


@contextmanager
def _complaints() -> Iterator[IO[bytes]]:
    """Graphviz says what is wrong, and where, only on the process's standard error."""
    with _ONE_READER, TemporaryFile() as file:
        sys.stderr.flush()
        before = os.dup(2)
        try:
            os.dup2(file.fileno(), 2)
            yield file
        finally:
            os.dup2(before, 2)
            os.close(before)


def _parsed(sketch: Sketch) -> Any:
    from pygraphviz import AGraph, DotError

    # The text is decoded already, so a `charset` attribute must not make it be decoded again.
    text = re.sub(
        rf'(?P<charset>(?:"charset"|\bcharset)(?=\s*=))|{_STRING_OR_COMMENT}',
        lambda found: "ignored" if found["charset"] else found[0],
        sketch.source.text,
        flags=re.DOTALL,
    )
    with _complaints() as file:
        try:
            graph = AGraph(directed=True).from_string(text)
        except (DotError, UnicodeError):
            graph = None
        file.seek(0)
        complaint = file.readline().decode(errors="replace").strip()
    # A warning counts too: it is given when `1a` is read as two nodes.
    if graph is None or complaint:
        place = re.search(r" in line (\d+)(?: of input)?", complaint)
        if not place:
            raise sketch.error(None, f"this is not DOT: {complaint or 'expected `digraph { }`'}")
        message = complaint.replace(place[0], "").partition(": ")[2]
        raise sketch.error(sketch.start_of(int(place[1])), f"Graphviz: {message!r}"[:200])
    return graph


def _refuse_many_edges(sketch: Sketch) -> None:
    """Two groups multiply, so a short text can ask for very many."""
    pairs = re.findall(r"\{([^{}]*+)\}\s*-[->](?=[\w\s]*+\{([^{}]*+)\})", sketch.source.text)
    if sum(prod(len(re.findall(r"\w+", group)) for group in pair) for pair in pairs) > MAX_EDGES:
        raise sketch.error(None, f"the graph has more than {MAX_EDGES:,} edges")


def _refuse_more(sketch: Sketch) -> None:
    """Graphviz stops after one graph, and says nothing of the rest."""
    depth, closed = 0, False
    for token in re.finditer(rf"(?s){_STRING_OR_COMMENT}|{_HTML}|\S", sketch.source.text):
        if closed and not token[0].startswith(("/*", "//", "#", ";")):
            raise sketch.error(token.start(), "the graph has ended: a file holds one graph")
        depth += (token[0] == "{") - (token[0] == "}")
        closed = closed or (token[0] == "}" and not depth)


def _shown(label: str, name: str = "") -> str:
    """The text that Graphviz draws for a label."""
    escapes = {"N": name, "n": " ", "l": " ", "r": " "}
    return html.unescape(re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[1]), label))


def _direction(sketch: Sketch, edge: Any, directed: bool) -> str:
    """An edge is what Graphviz would draw."""
    between = f"between `{edge[0]}` and `{edge[1]}`"
    direction = edge.attr["dir"] or ("forward" if directed else "none")
    if direction not in ("forward", "back", "both", "none"):
        raise sketch.unsupported(f"of the kind `dir={direction}`", between)
    if "invis" in (edge.attr["style"] or ""):
        raise sketch.unsupported("invisible (`style=invis`)", between)
    heads = 0
    for bit, key, drawn in ((1, "arrowhead", "forward"), (2, "arrowtail", "back")):
        shape = edge.attr[key] or "normal"
        if direction in (drawn, "both") and shape != "none":
            if "dot" in shape:
                raise sketch.unsupported(f"marked with a circle (`{key}={shape}`)", between)
            heads |= bit
    return ("none", "forward", "back", "both")[heads]


def from_dot(text: Text, *, query: str | None = None, data: Phrases = None) -> Problem:
    """Read DOT, or a `Path`. An edge with `dir=both` is bidirected."""
    sketch = Sketch(as_typed(text))
    _refuse_many_edges(sketch)
    graph = _parsed(sketch)
    _refuse_more(sketch)
    options = dict(graph.graph_attr)
    if options.get("class") == "sigmacalc_drawing":
        raise sketch.error(None, "a drawing does not hold the whole problem: write it by `convert`")
    sketch.title = _shown(options.get("label", ""))
    sketch.carry({key: _shown(options[key]) for key in CARRIED if key in options})
    try:
        nodes = graph.nodes()
    except TypeError:
        message = "Graphviz loses an empty name, or one that starts with %: make it a `label`"
        raise sketch.error(None, message) from None
    for node in nodes:
        keys = (*MARKS, "hidden", "observed", "pos", "label")
        attributes = {key: node.attr[key] for key in keys if node.attr[key]}
        attributes["label"] = _shown(attributes.get("label", ""), str(node))
        add_node(sketch, str(node), attributes)
    for edge in graph.edges():
        direction = _direction(sketch, edge, graph.is_directed())
        add_edge(sketch, str(edge[0]), str(edge[1]), {"dir": direction})
    return assemble(sketch, query, data)


def _quoted(text: str) -> str:
    # pygraphviz's own writer would take a label such as <b> for HTML.
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def to_dot(problem: ProblemLike) -> str:
    # An id has no escapes for these characters, but a label has.
    sketch = sketch_of(problem, unfit="\\&%")
    options = {"label": sketch.title, **sketch.carried}
    lines = [f"{key}={_quoted(value)}" for key, value in options.items() if value]
    for spelling, node in sketch.nodes.items():
        attributes = [f"{mark}=true" for mark in MARKS if mark in node.marks]
        attributes += ["style=dashed"] * ("latent" in node.marks)
        attributes += [f"label={_quoted(node.label)}"] * bool(node.label)
        if node.position:
            attributes.append(f'pos="{node.position[0]},{0 - node.position[1]}!"')
        lines.append(_quoted(spelling) + f" [{', '.join(attributes)}]" * bool(attributes))
    for tail, head, bidirected, _ in sketch.edges:
        style = " [dir=both, style=dashed, constraint=false]" * bidirected
        lines.append(f"{_quoted(tail)} -> {_quoted(head)}{style}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"
