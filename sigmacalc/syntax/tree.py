"""The parser, and the tree that it builds before names are resolved."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken

from .source import InputError, Source, suggestion

MAX_NESTING = 100
STATEMENTS = ("title", "graph", "latent", "differs", "policy", "data", "query", "proof")
_RARER = ("selection", "set", "model", "table", "ask", "weights", "label", "position")
STATEMENTS_ALL = (*STATEMENTS, *_RARER)
# As the reason of a chain's first expression, these leave a choice until its terms are read.
ASIDE = "!aside"  # the rows after its first may go on with an earlier chain
QUOTED = "!quoted"  # it may be a rule as books state it, with letters of its own
ANSWER = "!answer"  # it is given as the answer, to the query or to what some chain starts from


class Arguments(NamedTuple):
    before: list[Item]
    given: list[Item]
    regime: list[Item]


class Node(NamedTuple):
    """`symbol_{subscript}(arguments) = value`, where all but the symbol may be missing."""

    symbol: Token
    subscript: list[Item] | None = None
    arguments: Arguments | None = None
    value: Item | list[Item] | None = None
    evaluated_at: Sequence[Item] = ()  # as in P(y | do(x), z)|_{x=g(z)}


class Bracket(NamedTuple):
    symbol: Token
    inside: list[Element]


class Fraction(NamedTuple):
    symbol: Token
    above: list[Element]
    below: list[Element]


class SumSign(NamedTuple):
    symbol: Token
    arguments: Arguments
    braced: bool = True


class StepTree(NamedTuple):
    equals: Token | None
    expression: list[Element]
    reasons: list[Token]


class Statement(NamedTuple):
    keyword: str
    label: str
    token: Token
    body: list[Any]


Item: TypeAlias = Token | Node
Element: TypeAlias = Item | Bracket | Fraction | SumSign


def as_node(item: Item) -> Node:
    return item if isinstance(item, Node) else Node(item)


def position(element: Element) -> int:
    return (element if isinstance(element, Token) else element.symbol).start_pos or 0


def _statement(children: list[Any]) -> Statement:
    token, *body = children
    head = token[: token.index(":")].replace("*", " *").split()
    return Statement(head[0].lower(), "".join(head[1:]), token, body)


class _Builder(Transformer[Token, Any]):
    def items(self, children: list[Any]) -> list[Any]:
        return children

    problem = proof = edges = expression = cause = cell = label = position = items
    title = graph = listing = proof_block = model = question = staticmethod(_statement)
    labels = positions = staticmethod(_statement)

    def chain(self, children: list[Any]) -> list[StepTree]:
        reasons = [child for child in children[1:] if isinstance(child, Token)]
        return [StepTree(None, children[0], reasons), *children[1 + len(reasons) :]]

    def step(self, children: list[Any]) -> StepTree:
        return StepTree(children[0], children[1], children[2:])

    def bracket(self, children: list[Any]) -> Bracket:
        return Bracket(*children)

    def fraction(self, children: list[Any]) -> Fraction:
        return Fraction(children[0], children[2], children[4])

    def sum(self, children: list[Any]) -> SumSign:
        if len(children) == 2:
            return SumSign(children[0], Arguments(children[1:], [], []), braced=False)
        return SumSign(children[0], children[2])

    def subscripted(self, children: list[Any]) -> Node:
        return Node(children[0].update(value=children[0][:-2]), children[1] if children[1:] else [])

    def call(self, children: list[Any]) -> Node:
        return as_node(children[0])._replace(arguments=children[2])

    def evaluated(self, children: list[Any]) -> Node:
        return as_node(children[0])._replace(evaluated_at=children[1])

    def arguments(self, children: list[Any]) -> Arguments:
        return Arguments(children[0], children[1] or [], children[2] or [])

    def assignment(self, children: list[Any]) -> Node:
        return as_node(children[0])._replace(value=children[-1])

    collection = assignment


def shipped(folder: str) -> Path:
    """A wheel has such a folder inside the package; a checkout has it beside the package."""
    package = Path(__file__).parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


@cache
def _parser(with_proofs: bool) -> Lark:
    grammar = (shipped("grammar") / "sigma.lark").read_text(encoding="utf-8")
    starts = ["problem", "proof", "expression"] if with_proofs else ["problem"]
    return Lark(grammar, start=starts, parser="lalr", transformer=_Builder())


_WORDS = {
    "NAME": "a variable",
    "CHAIN": "a variable",
    "SYMBOL": "a name",
    "ARROW": "an arrow (->, <- or <->)",
    "CHANCE": "a probability, such as 0.3 or 1/3",
    "STRING": "a text in double quotes",
    "COORDINATE": "a number",
    "COMMA": "`,`",
    "VBAR": "`|`",
    "RPAR": "`)`",
    "RSQB": "`]`",
    "RBRACE": "`}`",
    "KEYWORD": "a statement, such as `graph:`",
}
_INSTEAD = {"\\cases": "write one equation for each case", "\\tilde": "write another value as x'"}


def _syntax_error(source: Source, error: UnexpectedInput) -> InputError:
    text, offset = source.text, error.pos_in_stream or 0
    found = f"`{text[offset : offset + 1]}`"
    if isinstance(error, UnexpectedToken):
        found = f"`{error.token.partition(chr(10))[0][:30]}`"
        if error.token.type in ("$END", "_NEW_CHAIN"):
            found, offset = "end of the text", error.token.end_pos or 0
    if command := re.match(r"\\[a-zA-Z]+", text[offset : offset + 50]):
        advice = _INSTEAD.get(command[0], "define it, or do without")
        return source.error(offset, f"`{command[0]}` is not understood here: {advice}")
    line_start = text.rfind("\n", 0, offset) + 1
    head = re.match(r"[ \t]*(\w+)([ \t]+\S+)?[ \t]*:", text[line_start : line_start + 200])
    if head and head[1].lower() not in STATEMENTS_ALL and not head[1].lower().startswith("by"):
        message = f"unknown statement `{head[1]}:`{suggestion(head[1], STATEMENTS)}"
        return source.error(line_start + head.start(1), message)
    if found in ("`+`", "`-`") and not re.match(r"[ \t]*graph", text[line_start:offset]):
        return source.error(offset, f"unexpected {found}: only products, quotients and Σ are used")
    possible = getattr(error, "accepts", None) or getattr(error, "allowed", None) or ()
    expected = [words for name, words in _WORDS.items() if name in possible]
    hint = f"; expected {' or '.join(expected[:3])}" if expected else ""
    return source.error(offset, f"unexpected {found}{hint}")


def check_nesting(source: Source, free_text: str) -> None:
    depth = 0
    for match in re.finditer(rf"[(\[{{]|[)\]}}]|{free_text}", source.text):
        depth = max(0, depth + (match[0] in "([{") - (match[0] in ")]}"))
        if depth > MAX_NESTING:
            raise source.error(match.start(), f"brackets are nested more than {MAX_NESTING} deep")


def parse_tree(source: Source, start: str) -> Any:
    """Parse a `problem`, a `proof` or an `expression`."""
    check_nesting(source, r'#.*|= *"(?:\\.|[^"\\\n])*+"|(?im:^[ \t]*title[ \t]*:.*)')
    try:
        # Building the tables is much of a short run, so build no more of them than are needed.
        return _parser(start != "problem" or "proof" in source.text).parse(source.text, start)
    except UnexpectedInput as error:
        raise _syntax_error(source, error) from None
