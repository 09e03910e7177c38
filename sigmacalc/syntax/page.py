"""A page of plain text, cut into mathematics and words.

Whatever has a probability term beside an `=` is mathematics, wherever on a row it stands. So no
equation is taken for words, and `layout` decides whether it is asserted.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from .signs import COLUMN, END_NOTE, GAP, INDENT, NOTE
from .source import Source
from .tree import MAX_NESTING

Piece = tuple[int, str]
MARKS = f"{COLUMN}{INDENT}"
OPERATORS = ("*", "·", "×", "⋅", "/")
INEQUALITIES = ("≠", "!=", "<", ">", "≤", "≥", "<=", ">=")
ARROWS = ("->", "=>", "→", "⇒", "⟹", "⟶")
_WIDE_SPACE = 6
_OPENS_REMARK = "|+∀∵∴∎∈∼⫫←→↔⇐⇒⇔⟹⟺⟶"

_SUM = r"(?:[Ss]um(?:_|(?=\s*\{))|[Σ∑]_?|∫_|E\*?_)"
_SCRIPTS = r"(?:[*^_][\w*^]*(?:\{[^}\n]*\})?)?"
_PROBABILITY = rf"(?:(?:Phat|Prob|Pr|P(?: (?=\* ?\())?|p|E){_SCRIPTS} *(?=[(\[])|Pr?(?=\{{))"
_HAS_TERM = re.compile(rf"(?<!\w)(?:{_PROBABILITY}|{_SUM}|\\frac|\w[\w*]*\([^()\n]*\|)")
_OPENS_WITH_WORDS = re.compile(
    rf"[(\[{{ {MARKS}]*(?!{_SUM}|{_PROBABILITY})(?:[^\W\d]{{2,}}\b(?![(*^])|\w+[ -][a-z]{{2,}}\b(?!\())"
)
_TERM_BELOW = re.compile(rf"[(\[{{ {MARKS}]+\n[(\[{{\s{MARKS}]*(?:{_PROBABILITY}|{_SUM})")
_TOKEN = re.compile(
    rf"(?P<SPACE>[ \t]+|\*\*)|(?P<ROW>[\n{GAP}])|(?P<MARK>[{MARKS}])"
    rf"|(?P<NOTE>{NOTE}[^{END_NOTE}]*{END_NOTE}?)"
    r"|(?P<OTHER>\bb/c\b|\bw/ |[-=]>|= *\?|[!<>]=|={2,})|(?P<EQUALS>:?=)|(?P<OPERATOR>[*·×⋅/](?!/))"
    rf"|(?P<SUM>{_SUM}(?:(?=\s*\{{)|\w[\w']*(?:, ?\w[\w']*(?=[ ,(\[]))*)|∫|\\frac)"
    rf"|(?P<TERM>{_PROBABILITY})|(?P<SUFFIX>\^-?[\d.]*\d|\|_(?=\{{))"
    r"|(?P<CALL>[^\W\d][\w*^]*(?:\{[^}\n]*\})?(?=\())|(?P<BRACKET>[(\[{])|(?P<WORD>\d+\.\d+|\\?\w[\w']*|.)"
)
_INSIDE = re.compile(
    rf"[(\[{{]|[)\]}}]|#.*|[\n{GAP}][ \t{MARKS}]*=?|[{MARKS}]|{NOTE}[^{END_NOTE}]*{END_NOTE}"
)
_CONDITIONAL = re.compile(r"[(\[] *\w[\w']*(, *[\w']+)* *\|(?!\|)")
_BRACE = re.compile(r"\s*\{")
_CLOSING = re.compile(rf"[(\[{{]|[)\]}}]|[\n{GAP}]")


class Kind(Enum):
    TERM = auto()  # P(...), or a bracket with such a term in it
    SUM = auto()
    CALL = auto()  # f(...), which may be a policy's factor
    BRACKET = auto()
    EQUALS = auto()
    OPERATOR = auto()
    SUFFIX = auto()  # a power, or a bar that evaluates a term
    WORD = auto()
    NOTE = auto()


class Token(NamedTuple):
    kind: Kind
    pieces: list[Piece]
    end: int
    set_off: bool  # a column or a wide space stands before it

    @property
    def start(self) -> int:
        return self.pieces[0][0]

    @property
    def text(self) -> str:
        return self.pieces[0][1]


class Row(NamedTuple):
    tokens: list[Token]
    indent: int
    after_gap: bool


def _bracket(source: Source, opened: int) -> tuple[list[Piece], int]:
    """A bracket of mathematics, which may go on over several rows; and where it ends."""
    text, pieces, depth, at = source.text, list[Piece](), 0, opened
    while True:
        match = _INSIDE.search(text, at)
        if match is None or (match[0][0] in f"\n{GAP}" and match[0].endswith("=")):
            raise source.error(opened, f"this `{text[opened]}` is never closed")
        step = (match[0] in "([{") - (match[0] in ")]}")
        pieces += [(at, text[at : match.start()])] * (at < match.start())
        pieces.append((match.start(), match[0] if step else " "))
        depth, at = depth + step, match.end()
        if not depth:
            return pieces, at


def _end_on_row(text: str, opened: int) -> tuple[int, bool]:
    """Where a bracket closes, or else where its row ends; and whether it closed."""
    depth = 0
    for match in _CLOSING.finditer(text, opened):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if not depth or match[0] in f"\n{GAP}":
            return match.end() if not depth else match.start(), not depth
    return len(text), False


def _token(source: Source, match: re.Match[str], awaited: bool) -> tuple[Kind, list[Piece], int]:
    text, name, (start, end) = source.text, match.lastgroup or "", match.span()
    if name == "SUM":
        spelled = re.sub(r"^(sum_|[Σ∑]_?)(.*,.*)", r"\1{\2}", match[0].replace("Sum", "sum", 1))
        pieces = [(start, spelled)]
        for _ in range(2 if spelled == "\\frac" else spelled.endswith(("_", "sum", "Σ", "∑"))):
            if brace := _BRACE.match(text, end):
                group, end = _bracket(source, brace.end() - 1)
                pieces += group
        return Kind.TERM if spelled == "\\frac" else Kind.SUM, pieces, end
    if match[0] == "|_":
        group, stop = _bracket(source, end)
        return Kind.SUFFIX, [(start, match[0]), *group], stop
    if name not in ("TERM", "CALL", "BRACKET"):
        return (
            Kind.WORD if name == "OTHER" else Kind[name],
            [(start, "=" if name == "EQUALS" else match[0])],
            end,
        )
    opened = start if name == "BRACKET" else end
    stop, closed = _end_on_row(text, opened)
    has_term = _HAS_TERM.search(text, start, stop) and not _OPENS_WITH_WORDS.match(text, opened)
    awaited = awaited or (name == "BRACKET" and bool(_TERM_BELOW.match(text, opened)))
    if name == "TERM" or awaited or has_term or (name == "CALL" and "|" in text[opened:stop]):
        pieces, stop = _bracket(source, opened)
        is_term = name != "BRACKET" or _HAS_TERM.search(text, start, stop)
        return (
            Kind.TERM if is_term else Kind.BRACKET,
            [(start, match[0].replace(" *", "*"))] * (name != "BRACKET") + pieces,
            stop,
        )
    stop = stop if closed else end
    return Kind[name] if closed else Kind.WORD, [(start, text[start:stop])], stop


def rows(source: Source, comments: bool) -> Iterator[Row]:
    """With `comments`, `#` starts one; in Markdown it starts a heading."""
    text, at, sums = source.text, 0, 0
    tokens: list[Token] = []
    indent, after_gap, set_off, blank = 0, True, False, True
    while match := _TOKEN.match(text, at):
        name, at = match.lastgroup, match.end()
        if name == "ROW":
            if tokens:
                yield Row(tokens, indent, after_gap)
            after_gap = match[0] == GAP or (not tokens and (after_gap or blank))
            tokens, indent, set_off, blank = [], 0, False, match[0] == "\n"
        elif name in ("SPACE", "MARK"):
            indent += 0 if tokens else len(match[0]) * (4 if name == "MARK" else 1)
            set_off |= name == "MARK"
        elif match[0] == "#" and comments:
            at, blank = (text.find("\n", at) + 1 or len(text) + 1) - 1, False
        else:
            # After a sum sign, or after a term and its operator, a bracket can only be mathematics.
            last = [token.kind for token in tokens[-2:]]
            awaited = last[-1:] == [Kind.SUM] or last == [Kind.TERM, Kind.OPERATOR]
            kind, pieces, at = _token(source, match, awaited and name == "BRACKET")
            tokens.append(Token(kind, pieces, at, set_off))
            set_off, sums = False, (sums + 1) * (kind is Kind.SUM)
            if sums > MAX_NESTING:
                raise source.error(match.start(), f"sums are nested more than {MAX_NESTING} deep")
    if tokens:
        yield Row(tokens, indent, after_gap)


def _is_strong(tokens: list[Token], index: int) -> bool:
    return index < len(tokens) and tokens[index].kind in (Kind.TERM, Kind.SUM)


def _goes_on(tokens: list[Token], start: int, index: int) -> bool:
    """Whether a token belongs to the mathematics that runs from `start` up to it."""
    token, last = tokens[index], tokens[index - 1]
    after = tokens[index + 1] if index + 1 < len(tokens) else None
    if last.kind in (Kind.EQUALS, Kind.OPERATOR, Kind.SUM) or last.text in "+-.":
        return True
    if token.kind in (Kind.TERM, Kind.SUM, Kind.CALL):
        # Two equations may stand side by side.
        apart = token.set_off or token.start - last.end >= _WIDE_SPACE
        return not (apart and has_equals(tokens[start:index]) and has_equals(tokens[index:]))
    if token.kind in (Kind.EQUALS, Kind.OPERATOR, Kind.SUFFIX):
        return True
    if token.kind is not Kind.WORD:
        return token.kind is Kind.BRACKET and (
            token.start == last.end or bool(after and after.text == "/")
        )
    signs = [each for each in tokens[start:index] if each.kind is Kind.SUM]
    if (
        token.text[0] == "d"
        and 1 < len(token.text) < 12
        and any("∫" in sign.text for sign in signs)
    ):
        return not token.set_off and token.text not in ("def", "definition", "domain")
    if token.text == ".":
        balanced = after is not None and (token.start == last.end) == (after.start == token.end)
        return balanced and _is_strong(tokens, index + 1) and not has_equals(tokens[index:])
    if token.text in "+-":
        return _is_strong(tokens, index + 1) or bool(after and after.text[0].isdigit())
    if token.text[0].isdigit():
        return not token.set_off and not re.fullmatch(r"\d(st|nd|rd)", token.text)
    is_weight = bool(signs) and re.fullmatch(r"[^\W\d]\d*'*", token.text) is not None
    return (is_weight and after is None) or (
        (is_weight or token.text[0] == "\\") and _is_strong(tokens, index + 1) and not token.set_off
    )


def has_equals(tokens: list[Token]) -> bool:
    return any(token.kind is Kind.EQUALS for token in tokens)


def runs(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The stretches of a row that are mathematics, as ranges of tokens."""
    index = 0
    while index < len(tokens):
        token, start = tokens[index], index
        index += 1
        may_open = token.kind in (Kind.TERM, Kind.SUM, Kind.CALL, Kind.EQUALS) or token.text in (
            "1",
            "[1]",
        )
        continues = not start and (
            token.kind is Kind.OPERATOR
            or token.text == "+"
            or (token.text == "-" and _is_strong(tokens, 1))
        )
        if may_open or continues:
            while index < len(tokens) and _goes_on(tokens, start, index):
                index += 1
            # A row that starts with `=` is mathematics whatever follows, so that a slip is reported.
            if (
                any(_is_strong(tokens, each) for each in range(start, index))
                or (not start and token.kind is Kind.EQUALS)
                or (token.text in ("1", "[1]", *OPERATORS) and index == len(tokens) == 1)
            ):
                yield start, index
            else:
                index = start + 1


def is_sign(token: Token) -> bool:
    """Whether a token is a mathematical sign that would change what the terms beside it say."""
    text = token.text
    if token.kind is not Kind.WORD or text in INEQUALITIES or text in _OPENS_REMARK:
        return False
    return text in "^_@" or (len(text) == 1 and unicodedata.category(text) == "Sm")


def stray(words: list[Token]) -> Token | None:
    """The first of the words after some mathematics, if it is rather more mathematics."""
    for index, token in enumerate(words):
        texts = [each.text for each in words[index : index + 3]]
        # After a comma, a term may well begin the next clause.
        begins_clause = texts[0] == "," and "".join(texts[2:]).isalpha()
        if token.set_off or texts[:2] == ["-", "-"] or begins_clause:
            return None
        if token.text not in ",-)]}'\"":
            return _as_mathematics(token, words[index + 1] if texts[1:] else None)
    return None


def _as_mathematics(token: Token, after: Token | None) -> Token | None:
    if token.kind is Kind.BRACKET:
        return token if _CONDITIONAL.match(token.text) else None
    if token.kind is not Kind.WORD:
        return token
    if is_sign(token):
        return None if token.text == "≈" and after and after.text[0].isdigit() else token
    is_letter = len(token.text) == 1 and token.text.isalpha()
    has_script = (
        after is not None
        and after.start == token.end
        and after.text[0] in "|^[{"
        and token.text[0].isalpha()
    )
    return token if has_script or (is_letter and after and after.kind is not Kind.WORD) else None
