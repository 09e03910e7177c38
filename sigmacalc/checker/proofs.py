"""The verdict on a whole file: its steps, its lemmas and its conclusion."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ..kernel.answer import missing
from ..kernel.diagram import Diagram
from ..kernel.refusals import Refusal
from ..kernel.rules import policy_definition
from ..kernel.terms import Expr, Prob, Value, rename, terms_in
from ..kernel.theorem import Theorem, same
from ..provers.derivation import undefined_term
from ..syntax.layout import FLOATING
from ..syntax.problem import Chain, Problem
from ..tactics.rewrite import chain, in_terms
from .matching import Lemmas
from .steps import Status, StepJudge, StepReport, settle


class Judgement(StrEnum):
    VALID = "valid"
    INVALID = "invalid"
    UNDECIDED = "undecided"


class Conclusion(NamedTuple):
    """What the proof says of the query, or else what its last chain says."""

    lhs: Expr
    rhs: Expr
    holds: bool | None  # whatever the steps are worth; None if undecided
    about_query: bool
    remaining: Sequence[Prob] = ()
    undefined: Prob | None = None

    @property
    def complete(self) -> bool:
        return self.about_query and not self.remaining and not self.undefined


class CheckedProof:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._judges = [
            [
                StepJudge(problem.vocabulary, proof.start, before, step)
                for before, step in zip(
                    [proof.start, *(s.expr for s in proof.steps)], proof.steps, strict=False
                )
            ]
            for proof in problem.proofs
        ]
        self._reports: dict[StepJudge, StepReport] = {}
        self.theorems: dict[int, Theorem] = {}  # for each chain whose steps are all proved
        self._lemmas = Lemmas()
        self._judge_chains()
        self.chains = [self._with_floating_reasons(judges) for judges in self._judges]
        self.steps = sorted((step for steps in self.chains for step in steps), key=lambda s: s.line)
        self.conclusion = self._conclusion()

    def verdict(self, strict: bool = False) -> Judgement:
        statuses = {step.status for step in self.steps}
        if statuses & {Status.FALSE, Status.WRONG_REASON} or (strict and Status.GAP in statuses):
            return Judgement.INVALID
        return Judgement.UNDECIDED if Status.UNDECIDED in statuses else Judgement.VALID

    def _judge_chains(self) -> None:
        """Lemmas may come in any order, so each chain waits for those that it seems to use."""
        proofs, pending = self.problem.proofs, list(range(len(self.problem.proofs)))
        while pending:
            waiting = [index for index in pending if not self._judge(index, thoroughly=False)]
            if len(waiting) == len(pending):
                starts = {index: _outline(proofs[index].start) for index in waiting}
                free = (
                    index
                    for index in waiting
                    if not any(
                        starts[other] <= self._open_terms(index)
                        for other in waiting
                        if other != index
                    )
                )
                waiting.remove(first := next(free, waiting[0]))
                self._judge(first, thoroughly=True)
            pending = waiting

    def _open_terms(self, index: int) -> set[Prob]:
        unproved = [judge for judge in self._judges[index] if judge not in self._reports]
        return {
            term
            for judge in unproved
            for term in _outline(judge.before) ^ _outline(judge.step.expr)
        }

    def _judge(self, index: int, thoroughly: bool) -> bool:
        lemmas, judges = self._lemmas, self._judges[index]
        for judge in judges:
            if judge not in self._reports:
                if report := judge.thoroughly(lemmas) if thoroughly else judge.directly(lemmas):
                    self._reports[judge] = report
        if not all(judge in self._reports for judge in judges):
            return False
        steps = [self._reports[judge].theorem for judge in judges]
        if all(steps):
            self.theorems[index] = chain(
                same(self.problem.diagram, self.problem.proofs[index].start), *steps
            )
            self._lemmas.add(self.theorems[index])
        return True

    def _with_floating_reasons(self, judges: Sequence[StepJudge]) -> list[StepReport]:
        """A reason on a row of its own is wrong only if it fits neither step beside it."""
        reports = [self._reports[judge] for judge in judges]
        for index, judge in enumerate(judges):
            floating = [reason for reason in judge.step.reasons if reason.startswith(FLOATING)]
            nearby = reports[max(0, index - 1) : index + 1]
            if floating and all(report.theorem for report in nearby):
                both = [line for report in nearby for line in report.lines]
                faults = [
                    judge.fault(floating, lines) for lines in (both, *(r.lines for r in nearby))
                ]
                if all(faults) and faults[-1]:
                    reports[index] = reports[index]._replace(
                        status=Status.WRONG_REASON, message=faults[-1]
                    )
        return reports

    def _conclusion(self) -> Conclusion:
        problem, proofs = self.problem, self.problem.proofs
        defined = self._defined_terms()
        found = []
        for index, proof in enumerate(proofs):
            for forward in (True, False):
                start, end = (proof.start, proof.end) if forward else (proof.end, proof.start)
                if problem.query and (answer := _for_query(problem.query, start, end)):
                    used = self._continuation(index) if forward else [index]
                    end = proofs[used[-1]].end if used[1:] else answer
                    found.append((self._answer(problem.query, end, defined - {start}), used))
        if found:
            conclusion, used = max(reversed(found), key=lambda pair: pair[0].complete)
        else:
            conclusion, used = (
                Conclusion(proofs[-1].start, proofs[-1].end, None, False),
                [len(proofs) - 1],
            )
        if all(index in self.theorems for index in used):
            return conclusion._replace(holds=True)
        outcome = settle(problem.diagram, conclusion.lhs, conclusion.rhs, self._lemmas, False)
        return conclusion._replace(holds=None if outcome is None else isinstance(outcome, Theorem))

    def _continuation(self, index: int) -> list[int]:
        """A chain, and those later ones that pick up where it stops."""
        proofs, used = self.problem.proofs, [index]
        for later in range(index + 1, len(proofs)):
            if proofs[later].start == proofs[used[-1]].end and not isinstance(
                proofs[later].start, Prob
            ):
                used.append(later)
        return used

    def _defined_terms(self) -> set[Expr]:
        """The terms that some chain writes in the data, or in other such terms."""
        diagram, data = self.problem.diagram, self.problem.data
        defined: set[Expr] = set()
        pending: Sequence[Chain] = self.problem.proofs
        while True:
            left = []
            for proof in pending:
                start = proof.start
                if isinstance(start, Prob) and not missing(diagram, data, proof.end, defined):
                    if undefined_term(self.problem.diagram, proof.end, Prob(0)) is None:
                        defined.add(start.unprimed)
                else:
                    left.append(proof)
            if len(left) == len(pending):
                return defined
            pending = left

    def _answer(self, query: Prob, end: Expr, defined: set[Expr]) -> Conclusion:
        diagram = self.problem.diagram
        plain = with_policy_factors(diagram, end)
        remaining = missing(diagram, self.problem.data, plain, defined)
        undefined = None if remaining else undefined_term(diagram, plain, query)
        return Conclusion(query, end, None, True, remaining, undefined)


def with_policy_factors(diagram: Diagram, expr: Expr) -> Expr:
    """Authors leave a policy's own factor as P(x | w; sigma), which needs no data."""

    def by_policy(term: Prob) -> Theorem | None:
        try:
            return policy_definition(diagram, term)
        except Refusal:
            return None

    return in_terms(diagram, expr, by_policy).rhs


def _outline(expr: Expr) -> set[Prob]:
    return {term.at(()) for term in terms_in(expr)}


def _for_query(query: Prob, start: Expr, end: Expr) -> Expr | None:
    """The end of a chain at the query's values, if the chain starts from the query."""
    if not isinstance(start, Prob) or start.at(()) != query.at(()):
        return None
    written, asked = dict(start.values), dict(query.values)
    renaming: dict[Value, int] = {}
    for variable in written | asked:
        old, new = written.get(variable, 0), asked.get(variable, 0)
        if old < 0 and old != new:
            return None
        renaming |= {(variable, new): old, (variable, old): new}
    return rename(end, renaming)
