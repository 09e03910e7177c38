"""Small changes to a false line, each named for the slip that it would undo."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from ..kernel.bits import members
from ..kernel.diagram import Diagram
from ..kernel.refusals import Refusal
from ..kernel.terms import (
    POLICY,
    Expr,
    Inverse,
    Prob,
    Sum,
    factors,
    into_sum,
    inverse,
    out_of_sum,
    parts,
    product,
    summed,
    terms_in,
)
from .matching import head

_MAX_VARIABLES = 12


class Repair(NamedTuple):
    expr: Expr
    slip: str  # empty if it has no common name


def _at_each_part(
    expr: Expr, edit: Callable[[Expr, int], Iterator[Repair]], bound: int = 0
) -> Iterator[Repair]:
    """The expression with one part edited. `edit` is also told what the enclosing sums bind."""
    yield from edit(expr, bound)
    if isinstance(expr, Sum):
        for body, slip in _at_each_part(expr.body, edit, bound | expr.bound):
            yield Repair(summed(expr.bound, body), slip)
    elif isinstance(expr, Inverse):
        for base, slip in _at_each_part(expr.base, edit, bound):
            yield Repair(inverse(base), slip)
    elif not isinstance(expr, Prob):
        for index, factor in enumerate(expr.factors):
            for edited, slip in _at_each_part(factor, edit, bound):
                yield Repair(
                    product([*expr.factors[:index], edited, *expr.factors[index + 1 :]]), slip
                )


class Repairs:
    """Candidates for what the writer meant by `after`, given the line `before` it."""

    def __init__(self, diagram: Diagram, before: Expr, after: Expr) -> None:
        self.diagram, self.before, self.after = diagram, before, after
        self.old_parts = set(parts(before))
        self.old_terms = [term for term in terms_in(before) if term.domain != POLICY]
        mentioned = 0
        for term in terms_in(before) + terms_in(after):
            mentioned |= term.variables
        few = len(diagram.names) <= _MAX_VARIABLES
        self.variables = members(diagram.variables if few else mentioned)[-_MAX_VARIABLES:]

    def __iter__(self) -> Iterator[Repair]:
        seen = {self.after}
        for edit in (self._sums, self._named_slips, self._other_changes):
            for repair in _at_each_part(self.after, edit):
                if repair.expr not in seen and self._is_well_formed(repair.expr):
                    seen.add(repair.expr)
                    yield repair

    def _is_well_formed(self, expr: Expr) -> bool:
        try:
            for term in terms_in(expr):
                if term.domain != POLICY:
                    self.diagram.validate(term)
        except Refusal:
            return False
        return True

    def _sums(self, part: Expr, bound: int) -> Iterator[Repair]:
        if part in self.old_parts and part != self.after:
            return
        names, pieces = self.diagram.names, factors(part)
        loose = head(part) & part.free[0] & ~bound & ~head(self.before)
        for variable in members(loose)[:_MAX_VARIABLES]:
            bit, name = 1 << variable, names[variable]
            users = [piece for piece in pieces if piece.free[0] & bit]
            if not self.before.free[0] & bit:
                if isinstance(part, Sum):
                    slip = f"adjusting for {name} without summing over it"
                else:
                    slip = f"a missing sum over {name}"
                yield Repair(summed(bit, part), slip)
            elif len(users) <= 5:
                for size in range(1, len(users) + 1):
                    for inside in combinations(users, size):
                        rest = [piece for piece in pieces if piece not in inside]
                        yield Repair(
                            product([*rest, summed(bit, product(inside))]),
                            self._collapsed(variable),
                        )
        if isinstance(part, Sum):
            for variable in members(part.bound)[:_MAX_VARIABLES]:
                body = summed(part.bound & ~(1 << variable), part.body)
                freed = body if body.free[0] >> variable & 1 else out_of_sum(body, 1 << variable)
                yield Repair(freed, f"a sum over {names[variable]} that should not be there")

    def _collapsed(self, variable: int) -> str:
        value = self.diagram.names[variable].lower()
        return f"{value}' collapsed into {value}: the summed value and the free one are different"

    def _named_slips(self, term: Expr, bound: int) -> Iterator[Repair]:
        if not isinstance(term, Prob):
            return
        for variable in members(term.free[0] & bound)[:_MAX_VARIABLES]:
            yield Repair(into_sum(term, 1 << variable), self._collapsed(variable))
        for variable, value in term.values:
            if value > 0:
                yield Repair(term.at([*term.values, (variable, 0)]), "a prime on the wrong value")
        if 1 < term.outcome.bit_count() <= 5:
            outcomes = [1 << variable for variable in members(term.outcome)]
            for size in range(1, len(outcomes)):
                for moved in map(sum, combinations(outcomes, size)):
                    yield Repair(
                        term.over(term.outcome & ~moved, term.given | moved), "a comma for a bar"
                    )
        if term in self.old_parts or term.domain == POLICY:
            return
        for old in self.old_terms:
            if term.outcome & bound and not term.outcome & old.variables:
                weight = Prob(
                    term.outcome, (term.given | old.given) & ~old.do, term.do | old.do, *old[3:5]
                )
                slip = (
                    "total probability with the wrong weight, which must keep the term's conditions"
                )
                yield Repair(weight.at(term.values + old.values), slip)
        for wrong in members(term.variables)[-_MAX_VARIABLES:]:
            for right in (v for v in self.variables if not term.variables >> v & 1):
                both = 1 << wrong | 1 << right
                roles = [mask ^ both if mask >> wrong & 1 else mask for mask in term[:3]]
                slip = (
                    f"a wrong letter: {self.diagram.names[wrong]} for {self.diagram.names[right]}"
                )
                yield Repair(Prob(roles[0], roles[1], roles[2], *term[3:5]).at(term.values), slip)

    def _other_changes(self, term: Expr, bound: int) -> Iterator[Repair]:
        if not isinstance(term, Prob) or term in self.old_parts or term.domain == POLICY:
            return
        changed = [term._replace(domain=domain) for domain in range(len(self.diagram.domains))]
        for bit in (
            1 << variable for variable in self.variables if not term.outcome >> variable & 1
        ):
            given, do = term.given & ~bit, term.do & ~bit
            changed += [
                term._replace(given=given | g, do=do | d) for g, d in ((0, 0), (bit, 0), (0, bit))
            ]
        for old in self.old_terms:
            changed.append(term._replace(policies=old.policies))
            if old.outcome == term.outcome:
                changed.append(old)
        yield from (Repair(other.at(other.values), "") for other in changed)
