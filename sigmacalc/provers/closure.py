"""Everything that the rules and the laws of probability give from the data, round by round.

A joint is known when its chain-rule factors are, so only one-outcome terms are kept. Two laws
close them: total probability over one variable, and Bayes' rule. On request there is a third,
which the literature's calculus lacks: P(a | c) = 1 / Σ_b P(b | a, c) / P(a | b, c).
"""

from functools import lru_cache

from ..kernel.bits import members
from ..kernel.terms import Prob, Value
from .limits import Limits
from .sliced import SlicedRules
from .space import Space, Status

_PLANES = 7  # bits kept of the round in which each term was found
_SETS_REMEMBERED = 48


def memory_needed(space: Space) -> int:
    """An upper bound on the bytes that a search takes. Python keeps 30 bits in 4 bytes."""
    variables, heads = len(space.variables), len(space.heads)
    outcomes = len({variable for variable, _ in space.heads})
    masks = sum(map(len, space.roles.values())) + 4 * variables
    sets = outcomes * (variables - 1) + masks + heads * (_PLANES + 3) + _SETS_REMEMBERED
    return sets * (space.size * 2 // 15 + 32)


def head_of(term: Prob) -> Value:
    variable = term.outcome.bit_length() - 1
    return variable, dict(term.values).get(variable, 0)


class Closure:
    """`trusted` is as in `Studies`."""

    def __init__(self, space: Space, limits: Limits, trusted: int = 0) -> None:
        self.space, self.limits, self._tick = space, limits, limits.progress
        self.rules = SlicedRules(space, limits.rules)
        self.defined = self._defined_terms(space.diagram.deterministic & space.policies & ~trusted)
        self.known = dict.fromkeys(space.heads, 0)
        self._planes: dict[Value, list[int]] = {head: [] for head in space.heads}
        self.rounds = 0
        self.known_by = lru_cache(_SETS_REMEMBERED)(self._known_by)
        self._changed = self._learn({head: self.given(head) for head in space.heads})

    def _defined_terms(self, policies: int) -> int | None:
        """The terms that do not condition on both a deterministic policy's inputs and its result."""
        space, undefined = self.space, 0
        for index in members(policies):
            policy = space.diagram.policies[index]
            terms = space.where(policy.variable, Status.GIVEN, policy=1 << index)
            for variable in members(policy.inputs):
                terms &= space.where(variable, Status.GIVEN, Status.DO)
            undefined |= terms
        return space.everything ^ undefined if undefined else None

    def given(self, head: Value) -> int:
        """The terms with this outcome that a study or a policy states."""
        space, (variable, state), found = self.space, head, 0
        for study in space.data:
            fixed = study.outcome & study.marked if study.values else 0
            others = study.outcome & space.relevant & ~(1 << variable | fixed)
            if fixed >> variable & 1:
                if fixed == 1 << variable and head in study.values:
                    found |= 1 << space.number(study)
            elif study.outcome >> variable & 1 and not state:
                terms = 1
                for other in members(others):
                    terms |= terms << space.observing((other, 0))
                found |= terms << space.number(study._replace(given=study.given | fixed))
        if self.defined is not None:
            found &= self.defined
        for index in members(space.policies & space.diagram.policies_on(1 << variable)):
            inputs = space.diagram.policies[index].inputs
            terms = space.where(variable, Status.ABSENT, policy=1 << index) & self.rules.acyclic
            for other in space.variables:
                status = Status.GIVEN if inputs >> other & 1 else Status.ABSENT
                terms &= space.where(other, status, Status.DO)
            found |= terms
        return found

    def _learn(self, found: dict[Value, int]) -> set[Value]:
        """Close a round's finds under the rules, and return the heads that gained."""
        changed = set()
        for head in self.space.heads:
            known, terms = self.known[head], found.pop(head, 0)
            if head[1]:
                terms |= self.known[head[0], 0]
            new = (terms | known) ^ known
            if new:
                self._tick(self.rounds)
                self.known[head] |= self.rules.equals(head[0], new, instances=True)
                new = self.known[head] ^ known
                planes = self._planes[head]
                planes += [0] * (self.rounds.bit_length() - len(planes))
                for bit in members(self.rounds):
                    planes[bit] |= new
                changed.add(head)
        return changed

    def advance(self) -> bool:
        """Apply the laws of probability once to everything. False if nothing is left to find."""
        if not self._changed:
            return False
        space, known = self.space, self.known
        found = dict.fromkeys(space.heads, 0)
        offsets = {head: space.observing(head) for head in space.heads if known[head]}
        for a in offsets:
            self._tick(self.rounds)
            for b in offsets:
                if a[0] == b[0] or not (a in self._changed or b in self._changed):
                    continue
                if self.limits.divide:
                    found[a] |= self.reciprocal(a, known[a], b, known[b])
                # The conditions c for which P(a | b, c) and P(b | c) are both known.
                if both := known[a] >> offsets[b] & known[b]:
                    if b[1]:
                        both &= known[a]
                    else:
                        found[a] |= both
                    flipped = both << offsets[a]
                    found[b] |= flipped if self.defined is None else flipped & self.defined
        self.rounds += 1
        self._changed = self._learn(found)
        self.known_by.cache_clear()
        return bool(self._changed)

    def reciprocal(self, a: Value, known_a: int, b: Value, known_b: int) -> int:
        """The conditions c for which P(a | b, c) and P(b | a, c) are known, and b can be summed."""
        space, absent = self.space, self.rules.absent
        both = known_a >> space.observing(b) & known_b >> space.observing(a)
        return 0 if b[1] else both & absent[a[0]] & absent[b[0]]

    def knows(self, term: Prob) -> bool:
        return bool(self.known[head_of(term)] >> self.space.number(term) & 1)

    def round_of(self, term: Prob) -> int:
        number = self.space.number(term)
        return sum((p >> number & 1) << bit for bit, p in enumerate(self._planes[head_of(term)]))

    def _known_by(self, head: Value, last: int) -> int:
        """The terms found no later than a round."""
        planes = self._planes[head]
        later = 0
        for bit, plane in enumerate(planes):
            later = later & plane if last >> bit & 1 else later | plane
        return self.known[head] if last >> len(planes) else self.known[head] ^ later

    def order_for(self, joint: Prob) -> list[int] | None:
        """An order of a joint's outcomes in which each chain-rule factor is known."""
        order, before = [], joint.given
        while left := joint.outcome & ~before:
            links = [joint.over(1 << variable, before) for variable in members(left)]
            link = min(filter(self.knows, links), key=self.round_of, default=None)
            if link is None:
                return None
            order.append(link.outcome.bit_length() - 1)
            before |= link.outcome
        return order

    def reaches(self, query: Prob) -> bool:
        while self.order_for(query) is None:
            if not self.advance():
                return False
        return True
