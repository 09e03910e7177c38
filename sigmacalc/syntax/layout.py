"""From rows on a page to chains of equalities, with the reasons set apart from the mathematics."""

import re
from collections.abc import Iterator, Sequence

from .latex import COLUMN, END_NOTE, GAP, INDENT, NOTE, Typesetting
from .source import Excerpt, Source

FLOATING = "~"  # starts a reason that may be meant for the step before

_Piece = tuple[int, str]
_MARKS = f"{COLUMN}{INDENT}"
_SUM = r"sum(?:_|\s*\{)|[Σ∑∫]|\\frac"
_PROBABILITY = r"(?:Phat|Prob|Pr|P|p|E)(?:[*^_][\w*^]*(?:\{[^}\n]*\})?)? *[(\[]|E[*]?_"
_MATH_IN_PROSE = re.compile(rf"(?<!\w)[(\[ ]*(?:{_SUM}|{_PROBABILITY})|(?<=:)[ {_MARKS}]*=")
_MATH = re.compile(
    rf"[(\[{{ {_MARKS}]*(?:{_SUM}|{_PROBABILITY}|(?![Bb]y\b|[Rr]ule)\w[\w*^]*(?:\{{[^}}\n]*\}})?\("
    r"|1(?![\d.)])|1\)\s*/)"
)
_TOP_LEVEL = re.compile(
    rf"(?P<space>[ \t]+|#.*)|(?P<row>[\n{GAP}]|[.,;](?!\d))|(?P<mark>[{_MARKS}])|(?P<equals>:?=)"
    rf"|{NOTE}(?P<note>[^{END_NOTE}]*){END_NOTE}"
    r"|(?P<binders>(?:sum_|[Σ∑]_?)(?!\{)\w[\w']*(?:, ?\w[\w']*(?=[ ,(\[]))*)"
    r"|(?P<other>\\frac|(?:sum|[Σ∑∫E])[*]?_?(?=\s*\{)|\w[\w*^']*|.)"
)
_INSIDE = re.compile(
    rf"[(\[{{]|[)\]}}]|#.*|[\n{GAP}][ \t{_MARKS}]*=?|[{_MARKS}]|{NOTE}[^{END_NOTE}]*{END_NOTE}"
)
_ROW_END = re.compile(rf"[\n{GAP}]|$")
_NUMBERING = re.compile(r"(?:\(?\d+[.)]|[-*>]+) +(?!/)")
_REMARK = re.compile(r"[(\[ ]*(?:by|since|because|using|as|where)\b|[(\[]")
# A dash before words, an equation number, words in brackets, or an independence.
_ASIDE = re.compile(
    r"(?:-+|//|[|:←]|<-) *[^\W\d]\w+ |[(\[] *(?:[\d.*]+[a-z]?|[ivx]+|R\d) *[)\]]|R\d\b"
    r"|[(\[] *[^\W\d]{2,}\b(?![(*^])|[(\[{ ]*[\w, {}']+(?:⫫|_\|\|_)"
)
_OPERATORS = ("*", "·", "×", "⋅", "/")


class _Row:
    def __init__(self, after_gap: bool) -> None:
        self.math: list[_Piece] = []
        self.notes: list[_Piece] = []
        self.indent = self.equals = 0
        self.after_gap, self.in_prose = after_gap, False

    def starts_with(self, *signs: str) -> bool:
        return bool(self.math) and self.math[0][1] in signs


class _Rows:
    """Cuts plain text into rows, each with its mathematics and its notes."""

    def __init__(self, source: Source) -> None:
        self.source, self.text = source, source.text
        self.at = 0
        self.row = _Row(after_gap=True)

    def __iter__(self) -> Iterator[_Row]:
        while match := _TOP_LEVEL.match(self.text, self.at):
            start, self.at, row, kind = self.at, match.end(), self.row, match.lastgroup
            if kind == "row":
                empty = not (row.math or row.notes)
                if match[0] in ".,;" and self._note_follows():
                    continue
                blank = empty and self.text[start - row.indent - 1 : start].strip(" \t") == "\n"
                self.row = _Row(match[0] in f"{GAP}.,;" or blank or (empty and row.after_gap))
                if not empty:
                    yield row
            elif kind in ("space", "mark"):
                row.indent += 0 if row.math else len(match[0]) * (4 if kind == "mark" else 1)
                row.math += [(start, " ")] * bool(row.math)
            elif kind == "note":
                row.notes.append((start, match["note"]))
            elif kind == "equals":
                row.math.append((start, "="))
                row.equals += 1
            elif kind == "binders":
                row.math.append((start, re.sub(r"^(sum_|[Σ∑]_?)(.*,.*)", r"\1{\2}", match[0])))
            else:
                yield from self._other(start, match[0])
        yield self.row

    def _note_follows(self) -> bool:
        after = self.text[self.at : self._row_end()].lstrip(f" {_MARKS}")
        return (
            bool(self.row.math and after) and not _MATH_IN_PROSE.search(after) and after[0] != "="
        )

    def _row_end(self) -> int:
        found = _ROW_END.search(self.text, self.at)
        return found.start() if found else len(self.text)

    def _other(self, start: int, token: str) -> Iterator[_Row]:
        row, text = self.row, self.text
        if not row.math and (numbering := _NUMBERING.match(text, start)):
            self.at = numbering.end()
        elif self._is_math(start, token):
            row.math.append((start, token))
            if token in "([{":
                self._bracket(start)
        else:
            end = self._row_end()
            in_sentence = row.in_prose or not row.math
            resumed = _MATH_IN_PROSE.search(text, self.at, end) if in_sentence else None
            if resumed and not _REMARK.match(text, start):
                if row.math:
                    yield row
                    self.row = _Row(after_gap=True)
                self.row.in_prose, self.at = True, resumed.start()
            else:
                row.notes.append((start, text[start:end].partition("#")[0]))
                self.at = end

    def _is_math(self, start: int, token: str) -> bool:
        """In doubt, a token is mathematics: a stray one is then an error, and nothing is lost."""
        row, text = self.row, self.text
        if _MATH.match(text, start):
            return True
        last = next((piece for _, piece in reversed(row.math) if piece != " "), "")
        if not last:
            return token in _OPERATORS or (token in "+-" and bool(_MATH.match(text, self.at)))
        awaited = last in ("=", *_OPERATORS) or re.fullmatch(r"(sum|[Σ∑∫]|E\*?)_?", last)
        attached = token in "([{" and text[start - 1] not in f" \t{_MARKS}"
        if awaited or attached:
            return True
        if token[0] == "d" and any("∫" in piece for _, piece in row.math) and len(token) < 12:
            return not _REMARK.match(text, start) and token not in ("def", "definition", "domain")
        if _ASIDE.match(text, start):
            return False
        if not token[0].isalpha():
            return True
        # A lone word between terms is a weight, as in Σ_y y P(y); in a sentence it is a word.
        follows = _MATH.match(text, self.at) and not _REMARK.match(text, start)
        return not row.in_prose and bool(follows or len(token) == 1)

    def _bracket(self, opened: int) -> None:
        depth = 1
        while depth:
            match = _INSIDE.search(self.text, self.at)
            if match is None or (match[0][0] in f"\n{GAP}" and match[0].endswith("=")):
                raise self.source.error(opened, f"this `{self.text[opened]}` is never closed")
            step = (match[0] in "([{") - (match[0] in ")]}")
            self.row.math.append((self.at, self.text[self.at : match.start()]))
            self.row.math.append((match.start(), match[0] if step else " "))
            depth, self.at = depth + step, match.end()


def _reason(note: _Piece, floating: bool) -> _Piece:
    words = re.sub(rf"[\s{_MARKS}{NOTE}{END_NOTE}]+", " ", note[1]).strip()
    return note[0], f" by {FLOATING * floating}{re.sub(r'^by ', '', words)}\n"


def _chains(source: Source) -> list[_Piece]:
    rows = [row for row in _Rows(source) if row.math or row.notes]
    pieces: list[_Piece] = []
    notes: list[_Piece] = []  # held back until the expression is known to be over
    floating: list[_Piece] = []
    head_indent, dangling, interrupted = 0, False, False
    for index, row in enumerate(rows):
        if not row.math:
            if row.notes[0][1].startswith("by "):
                notes += [_reason(note, False) for note in row.notes]
            else:
                floating += [] if row.after_gap else [_reason(note, True) for note in row.notes]
                interrupted = True
            continue
        upcoming = next((rows[i] for i in range(index + 1, len(rows)) if rows[i].math), row)
        heads_chain = upcoming is not row and upcoming.starts_with("=")
        if row.in_prose and not row.equals and not heads_chain:
            interrupted = True
            continue
        own = [_reason(note, row.equals > 1) for note in row.notes]
        apart = row.after_gap or row.in_prose or interrupted or not pieces
        goes_on = not apart and not row.equals and (row.indent > head_indent or not heads_chain)
        if pieces and (dangling or goes_on or row.starts_with(*_OPERATORS)):
            pieces += [(row.math[0][0], " "), *row.math]
            notes += own
        elif row.starts_with("="):
            if not pieces:
                raise source.error(row.math[0][0], "this `=` has nothing on its left")
            pieces += notes + row.math
            notes = floating + own
        else:
            pieces += [*notes, (row.math[0][0], "¶")] * bool(pieces) + row.math
            notes, head_indent = own, row.indent
        last = next(piece for _, piece in reversed(row.math) if piece != " ")
        floating, interrupted, dangling = [], False, last in ("=", *_OPERATORS)
    return pieces + (notes + floating) * bool(pieces)


def proof_texts(source: Source, spans: Sequence[tuple[int, int]] | None) -> list[Source]:
    """Each span, or the whole text, as the grammar's `proof`. Spans with no equation are left out."""
    typesetting, texts = Typesetting(source), []
    for span in spans or [(0, len(source.text))]:
        plain = typesetting.plain(*span)
        if pieces := _chains(plain):
            texts.append(Excerpt(plain, pieces))
    return list(texts)


def expression_text(source: Source) -> Source:
    plain = Typesetting(source).plain(0, len(source.text))
    kept = re.finditer(rf"[^{_MARKS}{GAP}]+", plain.text.rstrip(f" .,\n{GAP}"))
    return Excerpt(plain, [(match.start(), match[0] + " ") for match in kept])
