"""Choosing a prover for a problem, and the best of the derivations that it offers."""

from collections.abc import Callable, Collection, Iterator, Sequence
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from ..kernel.conditions import GRAPH_RULES
from ..kernel.diagram import Diagram
from ..kernel.refusals import Undefined
from ..kernel.terms import TARGET, Prob
from ..kernel.theorem import Rule
from .blocks import Planner, Tower
from .cfactors import CFactorProver, UnusableTower
from .closure import Closure, memory_needed
from .derivation import Derivation, assemble
from .obstruction import Obstruction, find_obstruction
from .pruning import lean_plans
from .retrace import Retracer
from .space import Space
from .studies import Steps, Studies

DEFAULT_MEMORY = 7 * 2**29
_PLANS_COMPARED = 6
_QUICK_SEARCH_BITS = 3**9  # a search this small costs less than planning does


class Verdict(StrEnum):
    IDENTIFIED = "identified"
    NOT_IDENTIFIABLE = "not-identifiable"
    NOT_DERIVABLE = "not-derivable"
    UNKNOWN = "unknown"


class Limits(NamedTuple):
    rules: Collection[Rule] = GRAPH_RULES
    memory: int = DEFAULT_MEMORY
    progress: Callable[[int], None] = lambda _: None  # called often, with the search's round


class TooLarge(NamedTuple):
    variables: int
    needed: int
    allowed: int


class Outcome(NamedTuple):
    verdict: Verdict
    derivation: Derivation | None = None
    obstruction: Obstruction | None = None
    too_large: TooLarge | None = None


class Driver:
    def __init__(
        self, diagram: Diagram, query: Prob, data: Sequence[Prob], limits: Limits | None = None
    ) -> None:
        self.diagram, self.asked, self.data = diagram, query, data
        self.limits = limits or Limits()
        self.all_rules = len(self.limits.rules) == len(GRAPH_RULES)
        # Solve for general values, except at states that the data are tied to.
        self.query = query.at(v for v in query.values if any(v in study.values for study in data))
        self.has_gaps = any(study.policies & diagram.deterministic for study in data)
        measured = diagram.variables & ~diagram.latent
        self.full = [s.variables == measured and not s.given and not s.values for s in data]

    def decide(self) -> Verdict:
        if self.has_gaps or not self.all_rules:
            return self.derive().verdict
        if not any(study.values for study in self.data):
            space = None if all(self.full) else self._space()
            if space is None or space.size > _QUICK_SEARCH_BITS:
                if Planner(self.diagram, self.query, self.data).plan():
                    return Verdict.IDENTIFIED
            outcome = self._unless_searchable(space)
            if outcome is None and space is not None:
                found = Closure(space, GRAPH_RULES, 0, self.limits.progress).reaches(self.query)
                return Verdict.IDENTIFIED if found else Verdict.NOT_DERIVABLE
            if outcome is not None and outcome.verdict is Verdict.NOT_IDENTIFIABLE:
                return outcome.verdict
        return self.derive().verdict

    def derive(self) -> Outcome:
        trusted = self.query.policies & self.diagram.deterministic if self.has_gaps else 0
        attempts = [Studies(self.diagram, self.data, each) for each in dict.fromkeys((trusted, 0))]
        best = next(filter(None, map(self._by_c_factors, attempts)), None)
        if best and not self.all_rules and not self._keeps_to_rules(best):
            best = None
        if best is None or (best.size > 2 and not all(self.full)):
            space = self._space()
            if best is None and (outcome := self._unless_searchable(space)):
                return outcome
            if best is None or space.size <= _QUICK_SEARCH_BITS:
                found = next(filter(None, (self._by_search(space, s) for s in attempts)), None)
                best = min(filter(None, (best, found)), key=_cost, default=None)
        if best is None:
            return Outcome(Verdict.NOT_DERIVABLE)
        return Outcome(Verdict.IDENTIFIED, best.at_values(self.asked, self.data))

    def _keeps_to_rules(self, derivation: Derivation) -> bool:
        used = {line.reason for block in derivation.blocks for line in block.lines}
        return all(rule in self.limits.rules for rule in GRAPH_RULES if rule in used)

    def _space(self) -> Space:
        return Space(self.diagram, self.query, self.data, prune=self.all_rules)

    def _unless_searchable(self, space: Space | None) -> Outcome | None:
        """The outcome, once the c-factor prover has failed, if no search is needed or possible."""
        if obstruction := find_obstruction(self.diagram, self.query, self.data):
            return Outcome(Verdict.NOT_IDENTIFIABLE, obstruction=obstruction)
        space = space or self._space()
        if space.size > _QUICK_SEARCH_BITS and self._is_statistical_transport():
            return Outcome(Verdict.NOT_DERIVABLE)
        needed, allowed = memory_needed(space), self.limits.memory
        if 2**27 < needed <= allowed:
            import psutil

            allowed = min(allowed, psutil.virtual_memory().available)
        if needed > allowed:
            return Outcome(
                Verdict.UNKNOWN, too_large=TooLarge(len(space.variables), needed, allowed)
            )
        return None

    def _is_statistical_transport(self) -> bool:
        """P*(y | x) from P(V) and a margin P*(W): here the c-factor prover misses nothing."""
        if len(self.data) != 2 or not self.all_rules or self.query.domain != TARGET:
            return False
        if any(term.do or term.policies for term in (self.query, *self.data)):
            return False
        return any(
            full and source.domain != TARGET and margin == Prob(margin.outcome)
            for full, source, margin in zip(self.full, self.data, reversed(self.data), strict=True)
        )

    def _by_c_factors(self, studies: Studies) -> Derivation | None:
        steps: Steps = {}
        if studies.settle(self.query, steps) and (direct := self._checked(studies, steps)):
            return direct
        planner = Planner(self.diagram, self.query, self.data)
        prover, best = CFactorProver(planner, studies), None
        while best is None and (full := planner.plan()):
            failed = len(planner.unusable)
            for found in self._carry_out(
                prover, islice(lean_plans(planner, full), _PLANS_COMPARED)
            ):
                best = found if best is None else min(best, found, key=_cost)
                if best.size <= 2:
                    break
            best = best or next(self._carry_out(prover, iter([full])), None)
            if len(planner.unusable) == failed:
                break
        return best

    def _carry_out(
        self, prover: CFactorProver, plans: Iterator[list[Tower]]
    ) -> Iterator[Derivation]:
        for towers in plans:
            try:
                if derivation := self._checked(prover.studies, prover.steps(towers)):
                    yield derivation
            except UnusableTower as error:
                prover.planner.unusable.add((error.tower.study, error.tower.levels[-1]))

    def _by_search(self, space: Space, studies: Studies) -> Derivation | None:
        closure = Closure(space, self.limits.rules, studies.trusted, self.limits.progress)
        if not closure.reaches(self.query):
            return None
        return self._checked(
            studies, Retracer(closure, studies, self.limits.rules).steps(self.query)
        )

    def _checked(self, studies: Studies, steps: Steps) -> Derivation | None:
        try:
            return assemble(studies, self.query, steps, join=self.all_rules)
        except Undefined:
            return None


def _cost(derivation: Derivation) -> tuple[int, int, int]:
    """Few terms, then few variables to measure, then few lines."""
    variables = 0
    for term in derivation.terms:
        variables |= term.variables
    return derivation.size, variables.bit_count(), derivation.steps
