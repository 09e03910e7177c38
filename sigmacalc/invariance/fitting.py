"""Choosing an invariant predictor by its loss on held-out rows, and predicting with it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..estimation.records import BY_ROW, Codes, Records, RowFrequencies, rows_of
from ..estimation.sheets import Data
from ..kernel.bits import members
from ..kernel.terms import Prob
from ..models.evaluate import Evaluator
from ..models.tables import TooLarge
from ..syntax.source import InputError
from .predictors import Invariance, Predictor
from .surgery import Family

Chances = NDArray[np.float64]  # one row for each record, one column for each state of the target

LOSSES: dict[str, Callable[[Chances, NDArray[np.int64]], Any]] = {
    "log": lambda chances, truth: -np.log(chances[np.arange(len(truth)), truth]).mean(),
    "zero-one": lambda chances, truth: (chances.argmax(1) != truth).mean(),
    "squared": lambda chances, truth: ((chances.argmax(1) - truth) ** 2).mean(),
}
HELD_OUT = 0.3
_FEWEST_ROWS = 10
_ROWS_AT_ONCE = 2**15


class Fitted:
    """`losses` has each predictor tried. The best is then fitted on all the rows."""

    def __init__(
        self,
        invariance: Invariance,
        data: Data,
        loss: str = "log",
        seed: int = 0,
        drop_missing: bool = False,
    ) -> None:
        if loss not in LOSSES or seed < 0:
            raise InputError(
                f"expected a seed from 0 up, and one of these losses: {', '.join(LOSSES)}"
            )
        if not invariance.families:
            raise InputError(
                " ".join(["There is no invariant predictor.", *invariance.explanation])
            )
        self.invariance, self.loss = invariance, loss
        self.target, problem = members(invariance.target)[0], invariance.problem
        self._records = records = Records(
            data, problem, problem.data[0].outcome, None, drop_missing
        )
        if records.size < _FEWEST_ROWS:
            raise InputError(f"choosing a predictor needs at least {_FEWEST_ROWS} rows")
        self._states = [records.states.get(v, ()) for v in range(len(problem.diagram.names))]
        self.classes, self.notes = list(records.states[self.target]), records.notes
        shuffled, cut = (
            np.random.default_rng(seed).permutation(records.size),
            int(records.size * HELD_OUT),
        )
        held_out = rows_of(records.codes, shuffled[:cut])
        self._truth = held_out[self.target]
        self._validation = self._lookups(rows_of(records.codes, shuffled[cut:]), held_out, cut)
        self.unseen: list[str] = []  # among the rows last predicted
        self.losses: dict[Prob, float] = {}
        for term in invariance.terms if invariance.exhaustive else ():
            self._loss(term)
        for family in () if invariance.exhaustive else invariance.families:
            self._grow(family)
        del self._validation
        best = min(self.losses, key=lambda term: (self.losses[term], term.variables.bit_count()))
        if self.losses[best] == np.inf:
            raise InputError("every predictor needs too large a table: group some states")
        self.predictor: Predictor = invariance.predictor(best)

    def _lookups(
        self, training: Codes, rows: Codes, count: int, step: int = _ROWS_AT_ONCE
    ) -> list[tuple[RowFrequencies, int]]:
        return [
            (
                RowFrequencies(self._states, training, rows_of(rows, slice(start, start + step))),
                min(step, count - start),
            )
            for start in range(0, count, step)
        ]

    def _loss(self, term: Prob) -> float:
        if term not in self.losses:
            self.losses[term] = np.inf
            if self.invariance.surgery.is_informative(term):
                with suppress(TooLarge):
                    chances = self._chances(self.invariance.predictor(term), self._validation)
                    self.losses[term] = float(LOSSES[self.loss](chances, self._truth))
        return self.losses[term]

    def _grow(self, family: Family) -> None:
        """Add whichever observation lowers the loss most, until none does."""
        term = family.least
        self._loss(family.fullest)
        while True:
            larger = [
                term._replace(given=term.given | 1 << v)
                for v in members(family.optional & ~term.given)
            ]
            best = min([term, *larger], key=self._loss)
            if best == term:
                return
            term = best

    def _chances(self, predictor: Predictor, lookups: list[tuple[RowFrequencies, int]]) -> Chances:
        return np.concatenate(
            [part for lookup in lookups for part in self._parts(predictor, *lookup)]
        )

    def _parts(self, predictor: Predictor, lookup: RowFrequencies, count: int) -> Iterator[Chances]:
        derivation = predictor.derivation
        evaluate = Evaluator(lookup, {each.lhs: each.rhs for each in derivation.definitions})
        try:
            table = evaluate(
                derivation.theorem.rhs,
                {(variable, 0): BY_ROW for variable in lookup.rows if variable != self.target},
            )
        except TooLarge:
            if count < 2**10:
                raise
            for smaller in self._lookups(lookup.training, lookup.rows, count, count // 4 + 1):
                yield from self._parts(predictor, *smaller)
        else:
            chances = np.broadcast_to(
                table.aligned([(lookup.axis, 0), (self.target, 0)]), (count, len(self.classes))
            )
            yield chances / chances.sum(1, keepdims=True)

    @property
    def features(self) -> int:
        """The variables that a new row must have."""
        return self.predictor.derivation.theorem.rhs.free[0] & ~self.invariance.target

    def chances(self, data: Data) -> Chances:
        rows = Records(data, self.invariance.problem, self.features, self._records.states)
        self.unseen = rows.unseen
        self.notes = [*dict.fromkeys([*self.notes, *rows.notes])]
        return self._chances(
            self.predictor, self._lookups(self._records.codes, rows.codes, rows.size)
        )

    def predict(self, data: Data) -> list[str]:
        return [self.classes[state] for state in self.chances(data).argmax(1)]

    def _tried(self) -> list[tuple[str, float]]:
        finite = sorted((loss, term) for term, loss in self.losses.items() if loss < np.inf)
        return [(self.invariance.predictor(term).term, loss) for loss, term in finite]

    def to_json(self) -> dict[str, Any]:
        losses = [{"term": term, "loss": loss} for term, loss in self._tried()]
        return {"selected": self.predictor.to_json(), "losses": losses, "notes": self.notes}

    def __str__(self) -> str:
        tried = self._tried()
        lines = [f"Selected: {self.predictor.term} = {self.predictor.estimand}"]
        lines += [f"  where {part}" for part in self.predictor.where]
        lines.append(
            f"The {self.loss} loss on {len(self._truth)} held-out rows, of {len(tried)} tried:"
        )
        lines += [f"  {loss:.4f}  {term}" for term, loss in tried[:5]]
        return "\n".join([*lines, *self.notes]) + "\n"
