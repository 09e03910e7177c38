"""The value of a query, from an estimand and one sample for each study."""

from collections.abc import Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from ..checker.proofs import CheckedProof
from ..kernel.answer import gives
from ..kernel.bits import members
from ..kernel.refusals import Refusal
from ..kernel.terms import (
    POLICY,
    Inverse,
    Prob,
    Value,
    free_values,
    parts,
    state_label,
    state_value,
    terms_in,
)
from ..models.evaluate import Evaluator
from ..models.tables import MAX_CELLS, TooLarge, Undefined
from ..provers.derivation import Derivation
from ..provers.driver import Driver
from ..provers.limits import Limits
from ..render.assumptions import assumptions
from ..render.failures import failure
from ..syntax.printer import Printer
from ..syntax.problem import Problem
from ..syntax.source import InputError
from .arithmetic import length, worked
from .cells import label_of, spelling, state_order
from .frequencies import Frequencies
from .policies import PolicyTables
from .quantities import Estimate, Quantity, quantities
from .samples import Sample
from .sheets import Data

Weight: TypeAlias = str | Sequence[str | None] | None

RESAMPLES = 1000
_MAX_NUMBERS_WORKED = 16
_MAX_CELLS_WORKED = 12
_MAX_RESAMPLES = 100_000
_FAILED_RESAMPLES_ALLOWED = 0.05


class Estimator:
    def __init__(
        self, problem: Problem, data: Sequence[Data], weight: Weight, drop_missing: bool
    ) -> None:
        self.problem, self.diagram = problem, problem.diagram
        self.printer = Printer(problem.diagram)
        self.query = problem.question()
        if len(data) != len(problem.data):
            studies = ", ".join(map(self.printer.distribution, problem.data))
            raise self._fault(f"give one table for each study, in this order: {studies}")
        self.derivation, self.explanation, self.verdict = self._derive()
        if self.derivation:
            self.samples = self._samples(self.derivation, data, weight, drop_missing)

    def _fault(self, message: str) -> InputError:
        return InputError(message, self.problem.file)

    def _derive(self) -> tuple[Derivation | None, list[str], str]:
        """The formula of the file's own proof, if that is right and finished; else the prover's."""
        problem = self.problem
        for theorem in CheckedProof(problem).theorems.values() if problem.proofs else ():
            try:
                return Derivation(self.query, problem.data, theorem), [], "identified"
            except Refusal:
                continue
        outcome = Driver(self.diagram, self.query, problem.data).derive()
        why = [] if outcome.derivation else failure(self.printer, problem, outcome, Limits().rules)
        return outcome.derivation, why, outcome.verdict.value

    def _samples(
        self, derivation: Derivation, data: Sequence[Data], weight: Weight, drop_missing: bool
    ) -> list[Sample]:
        shared = weight is None or isinstance(weight, str)
        weights = (
            [weight] * len(data) if weight is None or isinstance(weight, str) else list(weight)
        )
        if len(weights) != len(data) or not all(isinstance(w, str | None) for w in weights):
            raise InputError("a weight is the name of a column: give one, or one for each table")
        terms, samples = [term for term in derivation.terms if term.domain != POLICY], {}
        for index, study in enumerate(self.problem.data):
            needed = 0
            for term in [term for term in terms if gives(study, term)]:
                needed |= term.variables
                terms.remove(term)
            if needed:
                name, own = f"table {index + 1}", weights[index]
                samples[index] = Sample(
                    data[index], name, self.problem, study, needed, own, drop_missing
                )
        titles = {index: sample.weight_title.lower() for index, sample in samples.items()}
        for index, sample in samples.items():
            found = titles.values() if shared else [titles[index]]
            if (own := weights[index]) and own.lower() not in ("none", *found):
                raise sample.sheet.lacking(own)
        return list(samples.values())

    def _frequencies(self, derivation: Derivation) -> tuple[Frequencies, bool]:
        found: list[set[str]] = [set() for _ in self.diagram.names]
        for sample in self.samples:
            for variable in sample.variables:
                found[variable] |= sample.states(variable)
        in_data = [bool(labels) for labels in found]
        for variable, labels in enumerate(found):
            spellings: dict[str, str] = {}
            for label in sorted(labels):
                if (other := spellings.setdefault(label.casefold().rstrip("."), label)) != label:
                    raise self._fault(
                        f"{self.diagram.names[variable]} has both `{other}` and "
                        f"`{label}` in the data: spell one state one way"
                    )

        def state(variable: int, written: str) -> str | None:
            label = label_of(written)
            if not in_data[variable]:
                found[variable].add(label)
            alike = [k for k in found[variable] if spelling(k).casefold() == label.casefold()]
            return label if label in found[variable] else alike[0] if len(alike) == 1 else None

        tables = PolicyTables(self.problem, state)
        renamed = {}
        for variable, value in {
            value
            for term in (self.query, *derivation.terms)
            for value in term.values
            if value[1] < 0
        }:
            if (known := state(variable, state_label(value))) is None:
                listed = ", ".join(sorted(map(spelling, found[variable])))
                raise self._fault(
                    f"the data have no state {state_label(value)} of "
                    f"{self.diagram.names[variable]}, only {listed}"
                )
            renamed[variable, known] = state_label(value)
        states = [sorted(labels, key=state_order) for labels in found]
        used = {members(term.policies)[0] for term in derivation.terms if term.domain == POLICY}
        frequencies = Frequencies(
            self.diagram,
            states,
            self.samples,
            {index: tables.table(index, states) for index in used},
        )
        # From here on, states go by the names that the problem gives them.
        frequencies.states = [
            [renamed.get((v, label), label) for label in labels] for v, labels in enumerate(states)
        ]
        return frequencies, tables.symbolic

    def _distribution(self, derivation: Derivation, frequencies: Frequencies) -> dict[Prob, Any]:
        """The estimand at each choice of states for the query's free values."""
        where = {each.lhs: each.rhs for each in derivation.definitions}
        table = Evaluator(frequencies, where)(derivation.theorem.rhs)
        axes = [value for value in free_values(self.query) if frequencies.states[value[0]]]
        spare = [axis for axis in table.axes if axis not in axes]
        weights = self._spare_weights(frequencies, spare)
        found = {}
        for place in product(*(range(len(frequencies.states[variable])) for variable, _ in axes)):
            at = dict(zip(axes, place, strict=True))
            cases = list(zip(table.at(at).aligned(spare).flat, weights.flat, strict=True))
            defined = [
                (value, weight)
                for value, weight in cases
                if not isinstance(value, Undefined) and weight
            ]
            value = cases[0][0]
            if defined and spare:
                value = sum(value * weight for value, weight in defined) / sum(
                    weight for _, weight in defined
                )
            labels = [
                (v, state_value(frequencies.states[v][state])) for (v, _), state in at.items()
            ]
            found[self.query.at([*self.query.values, *labels])] = value
        return found

    def _spare_weights(self, frequencies: Frequencies, spare: Sequence[Value]) -> Any:
        """A value that the estimand has and the query lacks may be any, so average by frequency."""
        weights = np.ones((), dtype=object)
        for variable, _ in spare:
            sample = next((sample for sample in self.samples if variable in sample.variables), None)
            own = (
                frequencies.tally(sample, 1 << variable).cells
                if sample
                else np.ones(len(frequencies.states[variable]), dtype=object)
            )
            weights = np.multiply.outer(weights, own)
        return weights

    def estimate(self, exact: bool, bootstrap: int, level: float, seed: int) -> Estimate:
        derivation = self.derivation
        if derivation is None:
            return Estimate(self.problem, self.verdict, None, self.explanation, [], level)
        if not (0 <= bootstrap <= _MAX_RESAMPLES and 0 < level < 1 and seed >= 0):
            raise InputError(
                f"expected up to {_MAX_RESAMPLES:,} resamples, a "
                "level between 0 and 1, and a seed from 0 up"
            )
        bootstrap = RESAMPLES if bootstrap is True else bootstrap
        if 0 < bootstrap < (fewest := round(2 / (1 - level))):
            raise InputError(f"intervals at the level {level:g} need at least {fewest} resamples")
        frequencies, symbolic = self._frequencies(derivation)
        counts = dict(frequencies.weights)
        if not (exact or symbolic):
            frequencies.weights = {
                sample: weights.astype(float) for sample, weights in counts.items()
            }
        try:
            distribution = self._distribution(derivation, frequencies)
        except TooLarge:
            raise self._fault(
                f"the estimand needs a table of over {MAX_CELLS:,} cells: group some states"
            ) from None
        for term, value in distribution.items():
            if isinstance(value, Undefined):
                cause = (
                    value.cause if value.absorbed else self._zero_divisor(derivation, frequencies)
                )
                raise self._fault(f"{self.printer.expression(term)} cannot be estimated: {cause}")
        found = quantities(self.printer, self.query, distribution, exact, symbolic)
        frequencies.weights = counts
        found = self._with_arithmetic(found, derivation, frequencies)
        notes = [note for sample in self.samples for note in sample.notes]
        rhs = derivation.theorem.rhs
        if spare := rhs.free[0] & ~self.query.free[0]:
            notes.append(
                f"The estimand holds at any state of {self.printer.names(spare)}; "
                "those with data are averaged by frequency."
            )
        if bootstrap:
            if symbolic:
                raise self._fault("intervals need numbers, and a policy's table has a symbol")
            for sample in (sample for sample in self.samples if sample.size is None):
                cause = f"the weights under {sample.weight_title} do not say how many there were"
                raise InputError(f"intervals need records or counts: {cause}", sample.sheet.name)
            found = self._with_intervals(
                found, derivation, frequencies, notes, bootstrap, level, seed
            )
        notes += [f"Assumes {condition}." for condition in assumptions(self.printer, derivation)]
        return Estimate(
            self.problem,
            self.verdict,
            self.printer.expression(rhs, self.query.free),
            notes,
            found,
            level,
        )

    def _zero_divisor(self, derivation: Derivation, frequencies: Frequencies) -> str:
        """A cell with no data among the terms that the estimand divides by."""
        divisors = [
            part.base for part in parts(derivation.theorem.rhs) if isinstance(part, Inverse)
        ]
        for term in (
            term for base in divisors for term in terms_in(base) if term in derivation.terms
        ):
            if term.domain != POLICY and (cause := frequencies.empty_cell(term)):
                return cause
        return "a denominator of the estimand is 0 in these data"

    def _with_arithmetic(
        self, found: list[Quantity], derivation: Derivation, frequencies: Frequencies
    ) -> list[Quantity]:
        rhs, axes = derivation.theorem.rhs, free_values(self.query)
        small = (
            length(frequencies, rhs) <= _MAX_NUMBERS_WORKED and len(found) <= 2 * _MAX_CELLS_WORKED
        )
        if derivation.definitions or not small or not set(free_values(rhs)) <= set(axes):
            return found

        def working(states: dict[str, str]) -> str:
            names = self.diagram.names
            at = {
                (v, k): frequencies.states[v].index(states[names[v]])
                for v, k in axes
                if names[v] in states
            }
            return worked(frequencies, rhs, at)

        return [
            q._replace(arithmetic=working(q.states)) if q.kind == "probability" else q
            for q in found
        ]

    def _with_intervals(
        self,
        found: list[Quantity],
        derivation: Derivation,
        frequencies: Frequencies,
        notes: list[str],
        count: int,
        level: float,
        seed: int,
    ) -> list[Quantity]:
        """Percentile intervals, from resampling each study's records."""
        generator, rows = np.random.default_rng(seed), []
        shares = {s: weights.astype(float) / s.size for s, weights in frequencies.weights.items()}
        for _ in range(count):
            frequencies.weights = {
                s: generator.multinomial(s.size or 0, own).astype(float)
                for s, own in shares.items()
            }
            distribution = self._distribution(derivation, frequencies)
            if not any(isinstance(value, Undefined) for value in distribution.values()):
                rows.append(
                    [
                        q.value
                        for q in quantities(self.printer, self.query, distribution, False, False)
                    ]
                )
        if failed := count - len(rows):
            if failed > _FAILED_RESAMPLES_ALLOWED * count:
                raise self._fault(
                    f"the data are too thin for intervals: {failed} "
                    f"of {count} resamples lack a needed cell"
                )
            notes.append(f"{failed} of {count} resamples lacked a needed cell, and are left out.")
        bounds = np.quantile(rows, [(1 - level) / 2, (1 + level) / 2], axis=0).T.tolist()
        return [
            q._replace(interval=(low, high)) for q, (low, high) in zip(found, bounds, strict=True)
        ]
