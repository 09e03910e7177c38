"""From a page's mathematics and words to chains of equalities with their reasons."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .latex import END_NOTE, GAP, NOTE, Typesetting
from .page import (
    ARROWS,
    INEQUALITIES,
    MARKS,
    OPERATORS,
    Kind,
    Piece,
    Row,
    Token,
    is_sign,
    rows,
    runs,
    stray,
)
from .source import Excerpt, InputError, Source
from .tree import ANSWER, ASIDE

FLOATING = "~"  # starts a reason that may be meant for the step before

_INTRODUCES_ASIDE = re.compile(r"\b(by|since|because|as|where|using|with)\b[^.,;]*$")
_CONTINUES = re.compile(r"\b(simplif\w+ to|reduces to|equals|equal to|becomes)[ :,]*$")
_MEANS_EQUALS = re.compile(rf"{_CONTINUES.pattern}|\b(gives|yields|get|obtain)[ :,]*$")
_MEANS_ANSWER = re.compile(
    r"(?i)\b(answer|result|effect|estimand)(( is)?[ *]*:|( to [\w ()]+)? is)[ *:]*$"
)
_NOT_ASSERTED = re.compile(
    r"(?i)\b((not true|not the case|false) that|(cannot|can't|wrong to|tempting to)( \w+)? "
    r"(write|say|conclude|claim))[ :]*$"
    r"|\b(recall( that)? rule \w+|rule \w+( of [\w -]+)? (says|states|reads)( that)?)[ :,]*$"
)
_CITES_FOR_NEXT = re.compile(r"(?i)(?:^|\. )\W*((?:by|using|applying) (?:the )?rule\b[^.]*)$")
_MEANS_ARITHMETIC = re.compile(r"\W*(divided by|multiplied by|times|over|plus|minus)\W*$")
_NAME = re.compile(r"(?<![\w(\[])([^\W\d]|[A-Z]{2,}|\w+_\w+)$")
_IS_REASON = re.compile(r"\W*$|\W*(by|rules?|since|because)\b|\s*[(\[]", re.IGNORECASE)


class _Passage(NamedTuple):
    """A stretch of mathematics, with the words before and after it on its row; or only words."""

    math: list[Token]
    before: Piece
    after: Piece
    row: Row
    first: bool = True  # on its row
    stray: Token | None = None  # mathematics beside it that cannot be read

    @property
    def equals(self) -> int:
        return sum(token.kind is Kind.EQUALS for token in self.math)

    def starts_with(self, *signs: str) -> bool:
        return bool(self.math) and self.math[0].text in signs


def _unexpected(source: Source, token: Token) -> InputError:
    return source.error(
        token.start,
        f"unexpected `{token.text[:30]}`: only products, quotients, Σ and = are read; "
        "if this is a remark, put `by` before it",
    )


def _passages(source: Source, row: Row) -> Iterator[_Passage]:
    tokens = [token for token in row.tokens if token.kind is not Kind.NOTE]
    notes = " ".join(token.text for token in row.tokens if token.kind is Kind.NOTE)

    def words(start: int, end: int) -> Piece:
        offset = tokens[min(start, len(tokens) - 1)].start if tokens else row.tokens[0].start
        return offset, source.text[offset : tokens[end - 1].end] if start < end else ""

    found: list[tuple[int, int]] = []
    for start, end in runs(tokens):
        if found and _MEANS_ARITHMETIC.match(words(found[-1][1], start)[1]):
            raise source.error(tokens[found[-1][1]].start, "write this with symbols, not in words")
        # A term that is only mentioned, after other mathematics or in a reason, stays among the words.
        mentioned = not any(token.kind is Kind.EQUALS for token in tokens[start:end])
        compared = bool(found) and tokens[start - 1].text in INEQUALITIES + ARROWS
        if compared or not (mentioned and (found or words(0, start)[1].startswith("by "))):
            found.append((start, end))
    if not found:
        offset, text = words(0, len(tokens))
        yield _Passage([], (offset, ""), (offset, f"{text} {notes}"), row)
    begin = 0
    for index, (start, end) in enumerate(found):
        stop = found[index + 1][0] if found[index + 1 :] else len(tokens)
        if stop < len(tokens):  # the words between two equations part at a comma or a stop
            stop = next((i for i in range(end, stop) if tokens[i].text in ",.;"), stop)
        offset, text = words(end, stop)
        before = (
            words(begin, start) if begin < start or not index else words(found[index - 1][1], start)
        )
        odd = tokens[start - 1] if start and is_sign(tokens[start - 1]) else stray(tokens[end:stop])
        if odd and found[index + 1 :]:
            raise _unexpected(source, odd)
        if stop < len(tokens) and stop == found[index + 1][0] and text and before[1]:
            text = f"{before[1]} {text}"  # with no comma, they may be for either equation
        after = offset, f"{text} {notes * (not index)}"
        yield _Passage(tokens[start:end], before, after, row, not index, odd)
        begin = stop


def _reason(words: Piece, floating: bool = False) -> list[Piece]:
    text = re.sub(rf"[\s{MARKS}{NOTE}{END_NOTE}]+", " ", words[1]).strip(" .,;:|")
    return [(words[0], f" by {FLOATING * floating}{text.removeprefix('by ')}\n")] if text else []


@dataclass
class _Chain:
    indent: int
    pieces: list[Piece] = field(default_factory=list)
    reasons: list[Piece] = field(default_factory=list)  # held back until the expression is over
    steps: int = 0
    dangling: bool = False
    reasons_first: bool = False  # its `by` rows stand before their steps
    asserted: bool = True  # and not only quoted, or denied
    is_answer: bool = False

    def add(self, passage: _Passage, leading: Sequence[Piece] = ()) -> None:
        math = passage.math
        if self.dangling and self.pieces[-1][1] == "=" and passage.starts_with("="):
            math = math[1:]  # a row may repeat the `=` that ended the one before
        for token in math:
            if token.kind is Kind.EQUALS:
                self.pieces += self.reasons
                self.reasons, leading, self.steps = list(leading), (), self.steps + 1
            self.pieces += [
                (token.start, " "),
                *([(token.start, "*")] if token.text == "." else token.pieces),
            ]
        self.reasons += _reason(passage.after, floating=passage.equals > 1)
        self.dangling = passage.math[-1].kind in (Kind.EQUALS, Kind.OPERATOR)


class _Chains:
    def __init__(self, source: Source, comments: bool) -> None:
        self.source = source
        self.chains: list[_Chain] = []
        self.current: _Chain | None = None
        self.named: dict[str, _Chain] = {}  # by the likes of `Q = P(y | do(x))`
        self.waiting: list[Piece] = []  # reasons on rows of their own, for the next step
        self.prose = ""  # the words since the last mathematics
        passages = [passage for row in rows(source, comments) for passage in _passages(source, row)]
        math = [passage for passage in passages if passage.math]
        following = iter(math[1:])
        for passage in passages:
            if passage.math:
                upcoming = next(following, None)
                self._math(passage, upcoming is not None and upcoming.starts_with("="))
            else:
                self._words(passage)
        if self.current:
            self.current.reasons += self.waiting

    def _words(self, passage: _Passage) -> None:
        chain, (first, *rest) = self.current, passage.row.tokens
        if chain and not rest and (is_sign(first) or (chain.dangling and len(first.text) == 1)):
            raise _unexpected(self.source, first)
        if chain and passage.after[1].startswith("by "):
            chain.reasons_first |= not chain.steps
            (self.waiting if chain.reasons_first else chain.reasons).extend(_reason(passage.after))
        else:
            self.waiting += [] if passage.row.after_gap else _reason(passage.after, floating=True)
            self.prose = passage.after[1]

    def _math(self, passage: _Passage, heads_chain: bool) -> None:
        lead = passage.before[1]
        name = passage.starts_with("=") and not passage.math[0].set_off and _NAME.search(lead)
        if name and not passage.first:
            raise self.source.error(passage.math[0].start, "this `=` has no term on its left")
        if name:
            self.current = self.named.get(name[0])
        chain = self.current
        is_bullet = passage.starts_with("*", "-") and not (chain and self._is_factor(passage))
        if passage.math[1:] and (is_bullet or (name and not chain)):
            passage = passage._replace(math=passage.math[1:])
        if passage.starts_with("="):
            if chain is None:
                raise self.source.error(passage.math[0].start, "this `=` has nothing on its left")
            chain.add(passage, self.waiting + self._leading_reason(passage) * passage.first)
        elif chain and not (lead or is_bullet) and self._goes_on(chain, passage, heads_chain):
            chain.add(passage)
        elif name or passage.equals or self._is_head(passage, heads_chain):
            self._begin(passage)
            self.named |= {name[0]: self.chains[-1]} if name else {}
        elif not self._mention(passage):
            self.prose = f"{lead} {passage.after[1]}"
            return
        if passage.stray:
            raise _unexpected(self.source, passage.stray)
        self.waiting, self.prose = [], ""

    def _leading_reason(self, passage: _Passage) -> list[Piece]:
        offset, words = passage.before
        if (
            not words
            and not passage.starts_with("=")
            and (cited := _CITES_FOR_NEXT.search(self.prose))
        ):
            words = cited[1]
        return _reason((offset, re.split(r"\.\s", words)[-1]), True) * (passage.equals == 1)

    def _begin(self, passage: _Passage) -> None:
        before, lead = self.current, passage.before[1]
        chain = _Chain(passage.row.indent, asserted=not _NOT_ASSERTED.search(lead or self.prose))
        continues = _CONTINUES.search(lead) or (lead in ARROWS and not passage.equals)
        if before and continues and passage.math[0].kind is Kind.SUM:
            raise self._needs_equals(passage)
        if before and before.steps and (lead or not passage.first) and passage.equals:
            chain.reasons = _reason((passage.math[0].start, ASIDE))
        chain.add(passage, self._leading_reason(passage) * (passage.first or "," in lead))
        self.chains.append(chain)
        # An equation that is given as a reason is judged too, but its chain goes no further.
        if not (before and _INTRODUCES_ASIDE.search(lead)):
            self.current = chain

    def _mention(self, passage: _Passage) -> bool:
        """Deal with an expression that has no `=`. False if it is only part of a sentence."""
        lead, ends_row = passage.before[1], _IS_REASON.match(passage.after[1])
        if self.current is None:
            return False
        if ends_row and _MEANS_ANSWER.search(lead or self.prose):
            start = passage.math[0].start
            self.chains.append(_Chain(passage.row.indent, is_answer=True))
            self.chains[-1].add(passage._replace(after=(start, ANSWER)))
            return True
        if _MEANS_EQUALS.search(lead or self.prose) or (ends_row and lead in ARROWS):
            raise self._needs_equals(passage)
        return bool(passage.stray and passage.stray.text == lead)

    def _needs_equals(self, passage: _Passage) -> InputError:
        advice = "if this is the next line of the proof, write `=` before it"
        return self.source.error(passage.math[0].start, advice)

    def _is_factor(self, passage: _Passage) -> bool:
        """Whether a row with no `=` is placed and worded as the rest of the row above it."""
        if passage.equals or passage.row.after_gap or self.prose:
            return False
        return bool(_IS_REASON.match(passage.after[1]))

    def _goes_on(self, chain: _Chain, passage: _Passage, heads_chain: bool) -> bool:
        """Whether a row carries on the product above it."""
        if chain.dangling or passage.starts_with(*OPERATORS, "+", "-"):
            return True
        return self._is_factor(passage) and (passage.row.indent > chain.indent or not heads_chain)

    def _is_head(self, passage: _Passage, heads_chain: bool) -> bool:
        """Whether an expression with no `=` starts a chain, and is not just mentioned."""
        alone = passage.before[1] in ("", *INEQUALITIES) and _IS_REASON.match(passage.after[1])
        if self.current is None:
            return heads_chain or bool(alone)
        is_page_number = [token.text for token in passage.math] == ["1"]
        return heads_chain and not is_page_number and bool(alone or not passage.after[1].strip())

    def pieces(self) -> list[Piece]:
        found: list[Piece] = []
        chains = [chain for chain in self.chains if chain.asserted]
        for chain in [chain for chain in chains if chain.steps or chain.is_answer] or chains[:1]:
            found += [(chain.pieces[0][0], "¶")] * bool(found) + chain.pieces + chain.reasons
        return found


def proof_texts(
    source: Source, spans: Sequence[tuple[int, int]] | None, names: str
) -> list[Source]:
    """Each span, or the whole text, as the grammar's `proof`. `names` has the graph's letters."""
    typesetting = Typesetting(source, names, comments=spans is not None)
    plain = [typesetting.plain(*span) for span in spans or [(0, len(source.text))]]
    pieces = [_Chains(text, comments=spans is not None).pieces() for text in plain]
    return [Excerpt(text, own) for text, own in zip(plain, pieces, strict=True) if own]


def expression_text(source: Source, names: str) -> Source:
    plain = Typesetting(source, names, comments=False).plain(0, len(source.text))
    kept = re.finditer(rf"[^{MARKS}{GAP}]+|.", plain.text.rstrip(f" .,\n{GAP}"))
    return Excerpt(
        plain, [(match.start(), " " if match[0] in f"{MARKS}{GAP}" else match[0]) for match in kept]
    )
