"""A row of a page, as stretches of mathematics with the words around each."""

from collections.abc import Iterator
from typing import NamedTuple

from . import wording
from .page import (
    ARROWS,
    INEQUALITIES,
    Kind,
    Piece,
    Row,
    Token,
    has_equals,
    is_sign,
    runs,
    stray,
)
from .source import InputError, Source

_WORDS_BETWEEN = 12
LEAD_LENGTH = 300  # of the words before some mathematics, only the last can bear on it


class Passage(NamedTuple):
    """A stretch of mathematics, with the words before and after it on its row; or only words."""

    math: list[Token]
    before: Piece
    after: Piece
    row: Row
    first: bool = True  # on its row
    stray: Token | None = None  # mathematics beside it that cannot be read

    @property
    def lead(self) -> str:
        return self.before[1][-LEAD_LENGTH:]

    @property
    def equals(self) -> int:
        return sum(token.kind is Kind.EQUALS for token in self.math)

    @property
    def ends_row(self) -> bool:
        """Whether nothing but a reason follows."""
        return bool(wording.IS_REASON.match(self.after[1]))

    def after_equals(self) -> "Passage":
        if self.starts_with("="):
            return self
        start = self.math[0].start
        return self._replace(math=[Token(Kind.EQUALS, [(start, "=")], start, False), *self.math])

    def starts_with(self, *signs: str) -> bool:
        return bool(self.math) and self.math[0].text in signs


def unexpected(source: Source, token: Token) -> InputError:
    return source.error(
        token.start,
        f"unexpected `{token.text[:30]}`: only products, quotients, Σ and = are read; "
        "if this is a remark, put `by` before it",
    )


def _is_gloss(tokens: list[Token], start: int) -> bool:
    """Whether a term is explained in words, as in `P(z) = share of each age`."""
    start += tokens[start].text in ("*", "-")
    opening = [token.kind for token in tokens[start : start + 3]]
    if opening != [Kind.TERM, Kind.EQUALS, Kind.WORD] or len(word := tokens[start + 2].text) < 3:
        return False
    rest = tokens[start + 3 :]
    return word.isalpha() and bool(rest) and all(token.kind is not Kind.TERM for token in rest)


def passages_of(source: Source, row: Row) -> Iterator[Passage]:
    tokens = [token for token in row.tokens if token.kind is not Kind.NOTE]
    notes = " ".join(token.text for token in row.tokens if token.kind is Kind.NOTE)

    def words(start: int, end: int) -> Piece:
        offset = tokens[min(start, len(tokens) - 1)].start if tokens else row.tokens[0].start
        return offset, source.text[offset : tokens[end - 1].end] if start < end else ""

    found: list[tuple[int, int]] = []
    for start, end in runs(tokens):
        between = words(max(found[-1][1] if found else 0, start - _WORDS_BETWEEN), start)[1]
        if found and wording.MEANS_ARITHMETIC.match(between):
            raise source.error(tokens[found[-1][1]].start, "write this with symbols, not in words")
        # A term that is only mentioned, after other mathematics or in a reason, stays among the words.
        if found and not has_equals(tokens[start:end]):
            goes_on = between in ARROWS or wording.STANDS_FOR_EQUALS.search(between)
            kept = between in INEQUALITIES or (goes_on and has_equals(tokens[slice(*found[-1])]))
        else:
            kept = has_equals(tokens[start:end]) or not (start > 0 and tokens[0].text == "by")
        if kept and not _is_gloss(tokens, start):
            found.append((start, end))
    if not found:
        offset, text = words(0, len(tokens))
        yield Passage([], (offset, ""), (offset, f"{text} {notes}"), row)
    begin = 0
    for index, (start, end) in enumerate(found):
        more = index + 1 < len(found)
        stop = found[index + 1][0] if more else len(tokens)
        if stop < len(tokens):  # the words between two equations part at a comma or a stop
            stop = next((i for i in range(end, stop) if tokens[i].text in ",.;"), stop)
        offset, text = words(end, stop)
        before = (
            words(begin, start) if begin < start or not index else words(found[index - 1][1], start)
        )
        odd = tokens[start - 1] if start and is_sign(tokens[start - 1]) else stray(tokens[end:stop])
        if odd and more:
            raise unexpected(source, odd)
        if stop < len(tokens) and stop == found[index + 1][0] and text and before[1]:
            text = f"{before[1]} {text}"  # with no comma, they may be for either equation
        after = offset, f"{text} {notes * (not index)}"
        yield Passage(tokens[start:end], before, after, row, not index, odd)
        begin = stop
