"""Small exact models in which the two sides of an equation differ."""

from collections.abc import Iterator
from math import prod
from random import Random
from typing import Any, NamedTuple

from ..kernel.bits import mask_of, members, union
from ..kernel.conditions import Separation
from ..kernel.diagram import Diagram
from ..kernel.terms import TARGET, Expr, Prob, Sum, Value, free_values, parts, terms_in
from ..models.evaluate import Evaluator, disagreement
from ..models.model import Model
from ..models.sampling import named_states, random_model
from ..models.tables import TooLarge
from .difference import differences
from .matching import head
from .resemblance import failed_rule

_MAX_CELLS_COMPARED = 256  # past this, the sides are compared at one random point
_SHRINKING_EFFORT = 600  # models tried, times the terms in the equation


class CounterModel(NamedTuple):
    model: Model
    terms: list[Prob]
    at: dict[Value, int]
    left: Any
    right: Any


class _Recipe(NamedTuple):
    """Which variables vary, over how many states, and which edges the model ignores."""

    sizes: tuple[int, ...]
    without: frozenset[object] = frozenset()
    total: int = 97
    hidden_states: int = 2


class Refuter:
    def __init__(self, diagram: Diagram, lhs: Expr, rhs: Expr) -> None:
        self.diagram, self.lhs, self.rhs = diagram, lhs, rhs
        self.random = Random(0)
        self.terms = terms_in(lhs) + terms_in(rhs)
        self.regimes = list(dict.fromkeys((max(t.domain, TARGET), t.policies) for t in self.terms))

    def refute(self, shrink: bool = True) -> CounterModel | None:
        for recipe in self._recipes():
            if found := self._try(recipe):
                return self._shrink(recipe, found) if shrink else found
        return None

    def _recipes(self) -> Iterator[_Recipe]:
        """First only the variables near the change vary, then ever more of them."""
        count, active, before = len(self.diagram.names), self._suspects(), 0
        graphs = [self.diagram.graph(*regime) for regime in self.regimes]
        draws = (
            3 if any(policies & self.diagram.deterministic for _, policies in self.regimes) else 1
        )
        while active != before:
            yield from [_Recipe(tuple(1 + (active >> v & 1) for v in range(count)))] * draws
            before = active
            for graph in graphs:
                active |= union(graph.parents, before) | union(graph.siblings, before)
                active |= union(graph.children, before)
        # Some equations hold for two states only, or by chance along a deterministic policy.
        for _ in range(6 if count <= 12 else 2):
            sizes = (
                self.random.choice((2, 3, 3) if count <= 8 else (2, 2, 2, 3)) for _ in range(count)
            )
            yield _Recipe(tuple(sizes), hidden_states=3 if count <= 6 else 2)

    def _suspects(self) -> int:
        """The variables in what changed, on an open path, and on the way from there to the outcome."""
        diagram, suspects = self.diagram, 0
        for before, after in differences(self.lhs, self.rhs):
            claim = None
            if isinstance(before, Prob) and isinstance(after, Prob):
                suspects |= before.given ^ after.given | before.do ^ after.do
                suspects |= before.outcome | after.outcome | before.marked | after.marked
                refusal = failed_rule(diagram, before, after)
                claim = refusal.claim if refusal else None
            else:
                for part in (*parts(before), *parts(after)):
                    suspects |= part.bound if isinstance(part, Sum) else head(part)
                suspects |= before.free[0] ^ after.free[0]
            if claim:
                suspects |= self._path(claim)
                for variable in members(self._path(claim) & ~claim.given):
                    if claim.given:
                        suspects |= self._path(
                            claim._replace(
                                left=1 << variable, right=claim.given, given=0, selection=False
                            )
                        )
        outcomes = head(self.lhs) | head(self.rhs)
        if outcomes and suspects & ~outcomes:
            for domain, policies in self.regimes[:2]:
                for variable in members(suspects & ~outcomes)[-8:]:
                    suspects |= self._path(
                        Separation(diagram, 1 << variable, outcomes, 0, domain, policies)
                    )
        return (suspects | outcomes) & diagram.variables

    def _path(self, claim: Separation) -> int:
        return mask_of(variable for _, variable in claim.open_path()) & self.diagram.variables

    def _try(self, recipe: _Recipe) -> CounterModel | None:
        states = named_states(recipe.sizes, [self.lhs, self.rhs])
        free = sorted({*free_values(self.lhs), *free_values(self.rhs)})
        at = {}
        if prod(len(states[variable]) for variable, _ in free) > _MAX_CELLS_COMPARED:
            at = {value: self.random.randrange(len(states[value[0]])) for value in free}
        try:
            model = random_model(
                self.diagram,
                states,
                self.random,
                total=recipe.total,
                hidden_states=recipe.hidden_states,
                without=recipe.without,
            )
            evaluate = Evaluator(model)
            found = disagreement(evaluate(self.lhs, at), evaluate(self.rhs, at))
        except TooLarge:
            return None
        if found is None:
            return None
        shown = {
            v: s
            for v, s in (dict.fromkeys(free, 0) | at | found[0]).items()
            if len(states[v[0]]) > 1
        }
        return CounterModel(model, self.terms, shown, *found[1:])

    def _shrink(self, recipe: _Recipe, found: CounterModel) -> CounterModel:
        """Drop states, variables and edges for as long as the sides still differ; then round."""
        tries = max(
            4, _SHRINKING_EFFORT // (1 + len(self.terms) + sum(recipe.sizes) - len(recipe.sizes))
        )

        def prefer(simpler: _Recipe) -> None:
            nonlocal recipe, found, tries
            tries -= 1
            if tries >= 0 and (smaller := self._try(simpler)):
                recipe, found = simpler, smaller

        if recipe.hidden_states > 2:
            prefer(recipe._replace(hidden_states=2))
        for size in (1, 2):
            for variable in range(len(recipe.sizes)):
                if recipe.sizes[variable] > size:
                    sizes = (*recipe.sizes[:variable], size, *recipe.sizes[variable + 1 :])
                    prefer(recipe._replace(sizes=sizes))
        used = found.model.only_for(self.terms)
        tables = [*used.mechanisms.values(), *used.policies.values()]
        arrows = [
            (tail, "->", t.axes[-1])
            for t in tables
            for tail in t.axes[:-1]
            if isinstance(tail, int)
        ]
        for edge in (*used.hidden, *dict.fromkeys(arrows)):
            prefer(recipe._replace(without=recipe.without | {edge}))
        rounded = (self._try(recipe._replace(total=10)) for _ in range(4 if tries > 0 else 1))
        return max(filter(None, rounded), key=lambda c: abs(c.left - c.right), default=found)
