"""DAGitty's `dag { ... }` text."""

import re
from decimal import Decimal
from functools import cache
from itertools import product
from typing import Any

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from ..syntax.inputs import ProblemLike, Text
from ..syntax.problem import Problem
from ..syntax.source import MAX_EDGES
from ..syntax.tree import check_nesting, shipped
from .assembly import Phrases, assemble
from .sketch import MARKS, Edge, Sketch, as_typed, sketch_of

_FREE_TEXT = r'(?:#|//).*|"(?:\\["\n]|[^"\n])*+"|“[^”\n]*”'
_MARKS = {
    **dict.fromkeys(("exposure", "source", "e"), "exposure"),
    **dict.fromkeys(("outcome", "target", "o"), "outcome"),
    **dict.fromkeys(("latent", "unobserved", "l", "u"), "latent"),
    **dict.fromkeys(("selected", "s"), "selected"),
}
_REFUSED = {
    "--": "undirected",
    "@-@": "nondirected",
    **dict.fromkeys(("@->", "<-@"), "partially directed"),
    **dict.fromkeys(("@--", "--@"), "partially undirected"),
}


@cache
def _parser() -> Lark:
    return Lark((shipped("grammar") / "dagitty.lark").read_text(encoding="utf-8"), parser="lalr")


def _text(token: Token) -> str:
    if token.type == "WORD":
        return str(token)
    return re.sub(r'\\(?:(")|\n)', r"\1", token[1:-1])


def _attributes(tree: Any) -> dict[str, str]:
    pairs = [attribute.children for attribute in tree.children] if tree else []
    return {_text(key): "".join(map(_text, value)) for key, *value in pairs}


def _options(sketch: Sketch, options: dict[str, str]) -> None:
    sketch.title = options.get("title", sketch.title)
    sketch.carry(options)


def _node(sketch: Sketch, token: Token, attributes: dict[str, str]) -> str:
    spelling = sketch.add(_text(token), token.start_pos)
    node = sketch.nodes[spelling]
    node.marks.update(_MARKS[key.lower()] for key in attributes if key.lower() in _MARKS)
    node.label = attributes.get("label", node.label)
    if "pos" in attributes:
        node.offset = token.start_pos
        sketch.place(spelling, attributes["pos"])
    return spelling


def _end(sketch: Sketch, end: Any) -> list[str]:
    """The nodes that a name or a group stands for."""
    if isinstance(end, Token):
        return [_node(sketch, end, {})]
    return _body(sketch, end.children[1])


def _edges(sketch: Sketch, chain: list[Any]) -> list[str]:
    *chain, attributes = chain
    ends = [_end(sketch, end) for end in chain[::2]]
    for left, arrow, right in zip(ends, chain[1::2], ends[1:], strict=False):
        if arrow not in ("->", "<-", "<->"):
            kind = _REFUSED.get(arrow, "of an unknown kind")
            raise sketch.unsupported(kind, f"`{arrow}`", arrow.start_pos)
        if _attributes(attributes).get("dir", "forward") != "forward":
            raise sketch.error(arrow.start_pos, "`dir` is DOT's: in DAGitty, write <- or <->")
        if len(sketch.edges) + len(left) * len(right) > MAX_EDGES:
            raise sketch.error(arrow.start_pos, f"the graph has more than {MAX_EDGES:,} edges")
        pairs = product(right, left) if arrow == "<-" else product(left, right)
        sketch.edges += [Edge(*pair, arrow == "<->", arrow.start_pos) for pair in pairs]
    return [spelling for end in ends for spelling in end]


def _body(sketch: Sketch, body: Any) -> list[str]:
    found: list[str] = []
    for statement in body.children:
        first, second = statement.children[:2]
        if statement.data == "option":
            _options(sketch, {_text(first): _text(second)})
        elif statement.data == "group":
            found += _end(sketch, statement)
        elif statement.data == "edges":
            found += _edges(sketch, statement.children)
        elif first == "graph":
            _options(sketch, _attributes(second))
        elif first == "node":
            raise sketch.error(first.start_pos, "DAGitty has no `node` statement: is this DOT?")
        else:
            found.append(_node(sketch, first, _attributes(second)))
    return list(dict.fromkeys(found))


def _syntax_message(text: str, error: UnexpectedInput) -> tuple[int, str]:
    offset = error.pos_in_stream or 0
    if isinstance(error, UnexpectedToken):
        if error.token.type == "$END":
            return error.token.end_pos or 0, "unexpected end of the text: is a `}` missing?"
        return offset, f"unexpected `{error.token[:30]}`"
    if text[offset] in '"“':
        return offset, "this quote is not closed on its line"
    hint = "edges are ->, <- and <->, and a name with punctuation needs double quotes"
    return offset, f"unexpected {text[offset]!r}: {hint}"


def from_dagitty(text: Text, *, query: str | None = None, data: Phrases = None) -> Problem:
    """Read DAGitty's text, or a `Path`. The `dag { }` around it may be left out."""
    sketch = Sketch(as_typed(text))
    check_nesting(sketch.source, _FREE_TEXT)
    try:
        children: list[Any] = _parser().parse(sketch.source.text).children
    except UnexpectedInput as error:
        raise sketch.error(*_syntax_message(sketch.source.text, error)) from None
    if len(children) == 1:
        _body(sketch, children[0])
        # DAGitty's old lists of neighbours would pass for names with no edges.
        if not sketch.edges:
            raise sketch.error(None, "expected `dag { ... }`, or edges such as `x -> y`")
    else:
        header, *name, group = children
        if (kind := header.split()[-1].lower()) not in ("dag", "digraph"):
            message = f"the graph type `{kind}` is not supported: only `dag` is"
            raise sketch.error(header.start_pos, message)
        sketch.title = "".join(map(_text, name))
        _end(sketch, group)
    return assemble(sketch, query, data)


def _quoted(text: str) -> str:
    # A last backslash would escape the closing quote, so a joined line comes between them.
    return '"' + text.replace('"', '\\"') + "\\\n" * text.endswith("\\") + '"'


def _id(spelling: str) -> str:
    return spelling if re.fullmatch(r"[\w.]+", spelling, re.ASCII) else _quoted(spelling)


def to_dagitty(problem: ProblemLike) -> str:
    sketch = sketch_of(problem)
    options = {"title": sketch.title, **sketch.carried}
    lines = [f"{key}={_quoted(value)}" for key, value in options.items() if value]
    for spelling, node in sketch.nodes.items():
        if spelling in ("graph", "node"):
            raise sketch.error(None, f"DAGitty allows no variable named `{spelling}`: rename it")
        attributes = [mark for mark in MARKS if mark in node.marks]
        if node.position:
            # DAGitty reads no exponents.
            x, y = (Decimal(str(number)) for number in node.position)
            attributes.append(f'pos="{x:f},{y:f}"')
        if node.label:
            attributes.append(f"label={_quoted(node.label)}")
        lines.append(_id(spelling) + f" [{','.join(attributes)}]" * bool(attributes))
    for tail, head, bidirected, _ in sketch.edges:
        lines.append(f"{_id(tail)} {'<->' if bidirected else '->'} {_id(head)}")
    return "dag {\n" + "".join(f"{line}\n" for line in lines) + "}\n"
