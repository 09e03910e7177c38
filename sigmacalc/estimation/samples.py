"""One study's data, as weights of combinations of states."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from operator import contains
from typing import Any

from ..kernel.bits import members
from ..kernel.terms import Prob, state_label
from ..syntax.problem import Problem
from ..syntax.source import InputError
from .cells import check_discrete, label_of, missing_among, number_of
from .sheets import Data, column_names, open_sheet
from .weights import PROBABILITIES, amount, asking_for_weight, unnamed_counts, weight_column

_TOTALS = ("total", "sum", "grand total")


class Sample:
    """`cells` has the states of `variables`, in order. `size` is None for a table of probabilities."""

    def __init__(
        self,
        data: Data,
        name: str,
        problem: Problem,
        study: Prob,
        needed: int,
        weight: str | None,
        drop_missing: bool,
    ) -> None:
        self.names, self._lookup, self.study = problem.diagram.names, column_names(problem), study
        self.sheet = open_sheet(data, self._lookup, name)
        self.notes = self.sheet.notes
        columns = {
            variable: self.sheet.find(self.names[variable], self._lookup)
            for variable in members(needed)
        }
        # A selected sample needs no column to say that every row was selected.
        implied = {
            v: state_label(state)
            for v, state in study.values_of(~study.outcome)
            if columns.get(v, 0) is None
        }
        present = {variable: column for variable, column in columns.items() if column is not None}
        for variable in sorted(columns.keys() - present.keys() - implied.keys()):
            self.sheet.require(self.names[variable], self._lookup)
        self.variables = [*present, *implied]
        self._weight = weight_column(self.sheet, self._lookup, weight)
        self.weight_title = "" if self._weight is None else self.sheet.header[self._weight]
        self.cells: dict[tuple[str, ...], int | Fraction] = defaultdict(int)
        self._read(list(present.values()), tuple(implied.values()), drop_missing)
        self.size = self._size()
        self._check_states(list(present.values()))
        if self._weight is None and (weight or "").lower() != "none":
            if (counts := unnamed_counts(self.sheet, self._lookup, self._rows, True)) is not None:
                raise asking_for_weight(self.sheet, counts, "no row repeats, so is `{}` a count?")

    def _fault(self, message: str) -> InputError:
        return InputError(message, self.sheet.name)

    def _read(self, columns: list[int], implied: tuple[str, ...], drop_missing: bool) -> None:
        label, dropped = cache(label_of), Fraction(0)
        weighted = [] if self._weight is None else [self._weight]
        rows, absent = self.sheet.count(columns + weighted), []
        for place, column in enumerate(columns):
            cells: Counter[Any] = Counter()
            for row, times in rows.items():
                cells[row[place]] += times
            absent.append(missing_among(set(map(label, cells))))
            for cell, times in cells.items():
                self._check_cell(column, cell, times)
                if label(cell) in absent[-1] and not drop_missing:
                    raise self.sheet.missing(column, cell)
        for row, times in rows.items():
            labels = tuple(map(label, row[: len(columns)]))
            weight = times * amount(self.sheet, weighted[0], row[-1]) if weighted else times
            if any(map(contains, absent, labels)):
                dropped += weight
            else:
                self.cells[labels + implied] += weight
        self._rows = rows.total()
        if dropped:
            self.sheet.note_dropped(float(dropped), bool(weighted))
        if not sum(self.cells.values()):
            raise self._fault("there are no rows of data")

    def _check_cell(self, column: int, cell: Any, times: int) -> None:
        """Records have one row of totals at most, so there a word that repeats is a state."""
        name = label_of(cell)
        is_total = name.lower() in _TOTALS and (self._weight is not None or times == 1)
        if is_total or name == self.sheet.header[column]:
            advice = "delete this row, or rename the state"
            raise self.sheet.error(
                column, cell, f"`{name}` looks like a total or a second header: {advice}"
            )

    def _size(self) -> int | None:
        name, total, title = self.sheet.name, sum(self.cells.values()), self.weight_title
        if (
            all(weight == int(weight) for weight in self.cells.values())
            and title.lower() not in PROBABILITIES
        ):
            self.notes.append(
                f"{name}: {total} records" + (f", counted under {title}." if title else ".")
            )
            return int(total)
        groups: dict[tuple[str, ...], int | Fraction] = defaultdict(int)
        for labels, weight in self.cells.items():
            groups[
                tuple(
                    s
                    for v, s in zip(self.variables, labels, strict=True)
                    if not self.study.outcome >> v & 1
                )
            ] += weight
        sums_to_one = any(
            all(0.98 <= each <= 1.02 for each in sums) for sums in ([total], groups.values())
        )
        if title.lower() in PROBABILITIES and not sums_to_one:
            raise self._fault(
                f"the probabilities under {title} add up to {float(total):g}, not to 1"
            )
        self.notes.append(f"{name}: weights under {title}.")
        return None

    def states(self, variable: int) -> set[str]:
        place = self.variables.index(variable)
        return {labels[place] for labels in self.cells}

    def _check_states(self, columns: Sequence[int]) -> None:
        for variable, column in zip(self.variables, columns, strict=False):
            states, title = self.states(variable), self.sheet.header[column]
            numeric = {state for state in states if number_of(state) is not None}
            if numeric and states - numeric:
                self.notes.append(
                    f"{self.sheet.name}: among the numbers under {title}, "
                    f"`{min(states - numeric)}` counts as a state."
                )
            check_discrete(
                self.sheet.name, title, states, self.size if self._weight is None else None
            )
