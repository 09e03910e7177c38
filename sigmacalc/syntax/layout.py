"""From a page's mathematics and words to chains of equalities with their reasons."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from . import wording
from .latex import Typesetting
from .page import (
    ARROWS,
    INEQUALITIES,
    MARKS,
    OPERATORS,
    Kind,
    Piece,
    is_sign,
    rows,
)
from .passages import LEAD_LENGTH, Passage, passages_of, unexpected
from .signs import END_NOTE, GAP, NOTE
from .source import Excerpt, InputError, Source
from .tree import ANSWER, ASIDE, QUOTED

FLOATING = "~"  # starts a reason that may be meant for the step before


def _has_formula(words: str) -> bool:
    """Whether some words have an equation or a sum in them, as a remark in brackets may."""
    return bool(re.search(r"\)\s*=\s*(P\S{0,30}\(|Σ|sum)|(Σ|sum_)\S{0,30} +P\S{0,30}\(", words))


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
    is_answer: bool = False
    asserted: bool = True

    def add(self, passage: Passage, leading: Sequence[Piece] = ()) -> None:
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
        self.passed_over: list[int] = []  # the lines of formulas that are in no chain
        self.waiting: list[Piece] = []  # reasons on rows of their own, for the next step
        self.prose = ""  # the words since the last mathematics
        passages = [
            passage for row in rows(source, comments) for passage in passages_of(source, row)
        ]
        math = [passage for passage in passages if passage.math]
        following = iter(math[1:])
        for passage in passages:
            if any(_has_formula(words) for _, words in (passage.before, passage.after)):
                self.passed_over.append(source.line(passage.row.tokens[0].start))
            if passage.math:
                upcoming = next(following, None)
                self._math(passage, upcoming is not None and upcoming.starts_with("="))
            else:
                self._words(passage)
        if self.current:
            self.current.reasons += self.waiting

    def _words(self, passage: Passage) -> None:
        chain, (first, *rest) = self.current, passage.row.tokens
        if chain and not rest and (is_sign(first) or (chain.dangling and len(first.text) == 1)):
            raise unexpected(self.source, first)
        if chain and passage.after[1].startswith("by "):
            chain.reasons_first |= not chain.steps
            (self.waiting if chain.reasons_first else chain.reasons).extend(_reason(passage.after))
        else:
            self.waiting += [] if passage.row.after_gap else _reason(passage.after, floating=True)
            self.prose = passage.after[1][-LEAD_LENGTH:]

    def _math(self, passage: Passage, heads_chain: bool) -> None:
        lead = passage.lead
        name = (
            passage.starts_with("=") and not passage.math[0].set_off and wording.NAME.search(lead)
        )
        if name and not passage.first and " " not in lead.strip(" .,;"):
            raise self.source.error(passage.math[0].start, "this `=` has no term on its left")
        if name:
            self.current = self.named.get(name[0])
        chain = self.current
        is_bullet = passage.starts_with("*", "-") and not (chain and self._is_factor(passage))
        if passage.math[1:] and (is_bullet or (name and not chain)):
            passage = passage._replace(math=passage.math[1:])
        if chain and wording.STANDS_FOR_EQUALS.search(lead or self.prose):
            passage = passage.after_equals()
        if passage.starts_with("="):
            if chain is None:
                raise self.source.error(passage.math[0].start, "this `=` has nothing on its left")
            chain.add(passage, self.waiting + self._leading_reason(passage) * passage.first)
            if not chain.asserted:
                self._pass_over(passage)
        elif chain and not (lead or is_bullet) and self._goes_on(chain, passage, heads_chain):
            chain.add(passage)
        elif passage.equals and not self._is_asserted(passage):
            if heads_chain and not passage.after[1].strip():  # the sentence goes on in the next row
                self.current = _Chain(passage.row.indent, asserted=False)
            self._pass_over(passage)
            return
        elif name or passage.equals or self._is_head(passage, heads_chain):
            self._begin(passage)
            self.named |= {name[0]: self.chains[-1]} if name else {}
        elif not self._mention(passage):
            self._pass_over(passage)
            return
        if passage.stray:
            raise unexpected(self.source, passage.stray)
        self.waiting, self.prose = [], ""

    def _is_asserted(self, passage: Passage) -> bool:
        lead, after = passage.lead or self.prose, passage.after[1]
        is_rule = wording.QUOTES_RULE.search(lead) and wording.CONDITION.match(after)
        return not (is_rule or wording.DENIES_NEXT.search(lead) or wording.DENIES_LAST.match(after))

    def _pass_over(self, passage: Passage) -> None:
        self.prose = f"{passage.lead} {passage.after[1]}"[-LEAD_LENGTH:]
        if passage.math[1:] or _has_formula("".join(text for _, text in passage.math[0].pieces)):
            self.passed_over.append(self.source.line(passage.math[0].start))

    def _leading_reason(self, passage: Passage) -> list[Piece]:
        offset, words = passage.before[0], passage.lead
        if (
            not words
            and not passage.starts_with("=")
            and (cited := wording.CITES_FOR_NEXT.search(self.prose))
        ):
            words = cited[1]
        return _reason((offset, re.split(r"\.\s", words)[-1]), True) * (passage.equals == 1)

    def _begin(self, passage: Passage) -> None:
        before, lead = self.current, passage.lead
        chain, start = _Chain(passage.row.indent), passage.math[0].start
        if before and lead in ARROWS and not passage.equals and passage.math[0].kind is Kind.SUM:
            raise self._needs_equals(passage)
        if passage.equals:
            chain.reasons += _reason((start, ASIDE))
        if wording.QUOTES_RULE.search(lead or self.prose):
            chain.reasons += _reason((start, QUOTED))
        chain.add(passage, self._leading_reason(passage) * (passage.first or "," in lead))
        self.chains.append(chain)
        # An equation that is given as a reason is judged too, but its chain goes no further.
        if not (before and wording.INTRODUCES_ASIDE.search(lead)):
            self.current = chain

    def _mention(self, passage: Passage) -> bool:
        """Deal with an expression that has no `=`. False if it is only part of a sentence."""
        lead, ends_row = passage.lead, passage.ends_row
        if self.current is None:
            return False
        if ends_row and wording.MEANS_ANSWER.search(lead or self.prose):
            start = passage.math[0].start
            self.chains.append(_Chain(passage.row.indent, is_answer=True))
            self.chains[-1].add(passage._replace(after=(start, ANSWER)))
            return True
        if wording.MAY_MEAN_EQUALS.search(lead or self.prose) or (ends_row and lead in ARROWS):
            raise self._needs_equals(passage)
        return bool(passage.stray and passage.stray.text == lead)

    def _needs_equals(self, passage: Passage) -> InputError:
        advice = "if this is the next line of the proof, write `=` before it"
        return self.source.error(passage.math[0].start, advice)

    def _is_factor(self, passage: Passage) -> bool:
        """Whether a row with no `=` is placed and worded as the rest of the row above it."""
        if passage.equals or passage.row.after_gap or self.prose:
            return False
        return passage.ends_row

    def _goes_on(self, chain: _Chain, passage: Passage, heads_chain: bool) -> bool:
        """Whether a row carries on the product above it."""
        if chain.dangling or passage.starts_with(*OPERATORS, "+", "-"):
            return True
        return self._is_factor(passage) and (passage.row.indent > chain.indent or not heads_chain)

    def _is_head(self, passage: Passage, heads_chain: bool) -> bool:
        """Whether an expression with no `=` starts a chain, and is not just mentioned."""
        alone = passage.lead in ("", *INEQUALITIES) and passage.ends_row
        if self.current is None:
            return heads_chain or alone
        is_page_number = [token.text for token in passage.math] == ["1"]
        return heads_chain and not is_page_number and (alone or not passage.after[1].strip())

    def pieces(self) -> list[Piece]:
        found: list[Piece] = []
        chains = [chain for chain in self.chains if chain.steps or chain.is_answer]
        for chain in chains or self.chains[:1]:
            found += [(chain.pieces[0][0], "¶")] * bool(found) + chain.pieces + chain.reasons
        return found


def proof_texts(
    source: Source, spans: Sequence[tuple[int, int]] | None, names: str
) -> tuple[list[Source], list[int]]:
    """Each span, or the whole text, as the grammar's `proof`; and the lines passed over.

    `names` has the graph's letters.
    """
    typesetting = Typesetting(source, names, comments=spans is not None)
    plain = [typesetting.plain(*span) for span in spans or [(0, len(source.text))]]
    read = [_Chains(text, comments=spans is not None) for text in plain]
    texts: list[Source] = [Excerpt(each.source, own) for each in read if (own := each.pieces())]
    return texts, [line for each in read for line in each.passed_over]


def expression_text(source: Source, names: str) -> Source:
    plain = Typesetting(source, names, comments=False).plain(0, len(source.text))
    kept = re.finditer(rf"[^{MARKS}{GAP}]+|.", plain.text.rstrip(f" .,\n{GAP}"))
    return Excerpt(
        plain, [(match.start(), " " if match[0] in f"{MARKS}{GAP}" else match[0]) for match in kept]
    )
