"""Chains of equalities from their parse trees, with what only their terms can settle."""

from collections.abc import Sequence
from functools import partial

from ..kernel.terms import POLICY, Expr, Prob, terms_in
from .expressions import ONE_MEAN, ExpressionReader
from .names import Vocabulary
from .problem import Chain, Step
from .source import Source
from .symbols import UnknownVariable
from .tree import ANSWER, ASIDE, QUOTED, StepTree, position


class ChainReader:
    """Reads a text's chains. `passed_over` has the lines of those that turn out to assert nothing."""

    def __init__(self, source: Source, vocabulary: Vocabulary, query: Prob | None) -> None:
        self.source, self.query = source, query
        self._read = partial(_chain, source, vocabulary)
        self._heads: list[StepTree] = []  # the first expression of each chain
        self.chains: list[Chain] = []
        self.passed_over: list[int] = []

    def add(self, tree: list[StepTree]) -> None:
        marks, line = _reasons(tree[0]), self._line(tree[0])
        row = [step for step in tree if self._line(step) <= self._line(tree[:2][-1])]
        rest = tree[len(row) :]
        chain: Chain | None = None
        if ANSWER in marks:
            chain = self._as_answer(self._read(tree).start, line)
        elif QUOTED in marks and (self.chains or not rest) and self._has_own_letters(row):
            self._extend(-1, rest)
        else:
            chain = self._read(tree)
            if ASIDE in marks and (main := self._resumed(chain, len(row) - 1)) is not None:
                self._extend(main, rest)
                chain = self._read(row)
        if chain:
            self._heads.append(tree[0])
            self.chains.append(chain)
        else:
            self.passed_over.append(line)

    def _has_own_letters(self, row: list[StepTree]) -> bool:
        try:
            self._read(row)
        except UnknownVariable:
            return True
        return False

    def _line(self, step: StepTree) -> int:
        return self.source.line(position(step.expression[0]))

    def _extend(self, index: int, steps: list[StepTree]) -> None:
        if steps:
            more = self._read([self._heads[index], *steps])
            self.chains[index] = Chain(more.start, self.chains[index].steps + more.steps)

    def _as_answer(self, answer: Expr, line: int) -> Chain | None:
        """An answer is to whichever term asked about has most nearly its free values."""
        asked = [self.query, *(chain.start for chain in reversed(self.chains))]
        free = answer.free[0]
        fitting = [
            term
            for term in asked
            if isinstance(term, Prob)
            and not term.outcome & ~free
            and term.free[0] & free in (term.free[0], free)
        ]
        question = min(fitting, key=lambda term: (term.free[0] ^ free).bit_count(), default=None)
        return question and Chain(question, (Step(line, answer),))

    def _resumed(self, aside: Chain, own: int) -> int | None:
        """The earlier chain that the rows after an aside's `own` steps plainly go on with."""
        if not 0 < own < len(aside.steps):
            return None
        free = aside.steps[own].expr.free[0]
        if free in (aside.start.free[0], aside.steps[own - 1].expr.free[0]):
            return None
        for index in reversed(range(len(self.chains))):
            end, head = self.chains[index].end, self._heads[index]
            if free == end.free[0] and ANSWER not in _reasons(head):
                return index
        return None


def _reasons(step: StepTree) -> tuple[str, ...]:
    return tuple(reason.removeprefix("by").strip() for reason in step.reasons)


def _chain(
    source: Source, vocabulary: Vocabulary, tree: Sequence[StepTree], whole_policies: bool = False
) -> Chain:
    reader = partial(ExpressionReader, source, vocabulary, whole_policies=whole_policies)
    start, mean = reader().read_line(tree[0].expression)
    steps = []
    for step in tree[1:]:
        expr, own_mean = reader(start).read_line(step.expression)
        if own_mean != mean:
            raise source.error(position(step.equals or step.expression[0]), ONE_MEAN)
        steps.append(Step(source.line(position(step.expression[0])), expr, _reasons(step)))
    chain = Chain(start, tuple(steps))
    # Pearl writes the policy as do(X = g(z)). That is meant if the z is gone by the end.
    inputs = (term.given for term in terms_in(start) if term.domain == POLICY)
    if not whole_policies and any(each & start.free[0] & ~chain.end.free[0] for each in inputs):
        return _chain(source, vocabulary, tree, whole_policies=True)
    return chain
