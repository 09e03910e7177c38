"""One study's data, as weights of combinations of states."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from ..kernel.bits import members
from ..kernel.terms import Prob, state_label
from ..syntax.names import Vocabulary
from ..syntax.source import InputError
from .cells import MAX_STATES, MISSING, NUMBER, check_discrete, label_of, number_of
from .sheets import Data, open_sheet

_COUNTS = ("count", "counts", "n", "freq", "frequency")
_PROBABILITIES = ("p", "prob", "probability")


class Sample:
    """`cells` has the states of `variables`, in order. `size` is None for a table of probabilities."""

    def __init__(
        self,
        data: Data,
        name: str,
        vocabulary: Vocabulary,
        study: Prob,
        needed: int,
        weight: str | None,
        drop_missing: bool,
    ) -> None:
        self.names, self._lookup, self.study = vocabulary.diagram.names, vocabulary.variables, study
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
        self._weight = self._weight_column(weight)
        self.cells: dict[tuple[str, ...], int | Fraction] = defaultdict(int)
        self._read(list(present.values()), tuple(implied.values()), drop_missing)
        self.size = self._size()
        self._check_states(list(present.values()))
        if self._weight is None and weight is None:
            self._refuse_unnamed_table()

    def _fault(self, message: str) -> InputError:
        return InputError(message, self.sheet.name)

    def _spare_columns(self) -> list[int]:
        return [
            i for i, title in enumerate(self.sheet.header) if title and not self._lookup.get(title)
        ]

    def _weight_column(self, chosen: str | None) -> int | None:
        header = self.sheet.header
        wanted: tuple[str, ...] = _COUNTS + _PROBABILITIES
        if chosen is not None:
            wanted = () if chosen.lower() == "none" else (chosen.lower(), *wanted)
        spare = {header[column].lower(): column for column in self._spare_columns()}
        found = [spare[title] for title in wanted if title in spare]
        if chosen and wanted and not found:
            raise self._fault(f"there is no column {chosen}; the header is {', '.join(header)}")
        if found and not (chosen and chosen.lower() in spare):
            others = [
                column for column, title in enumerate(header) if title and column not in found
            ]
            if max(self.sheet.count(others).values(), default=1) > 1:
                raise self._fault(
                    f"rows repeat, so is `{header[found[0]]}` their weight? Say "
                    f"`--weight {header[found[0]]}` or `--weight none`"
                )
        return found[0] if found else None

    def _read(self, columns: list[int], implied: tuple[str, ...], drop_missing: bool) -> None:
        header, label, dropped = self.sheet.header, cache(label_of), Fraction(0)
        weighted = [] if self._weight is None else [self._weight]
        for row, times in self.sheet.count(columns + weighted).items():
            labels = tuple(map(label, row[: len(columns)]))
            weight = times * self._amount(row[-1]) if weighted else times
            for column, cell, name in zip(columns, row, labels, strict=False):
                if name.lower() in ("total", "sum", "grand total") or name == header[column]:
                    raise self.sheet.error(
                        column,
                        cell,
                        f"`{name}` looks like a total or a second header: delete this row",
                    )
                if MISSING.fullmatch(name) and not drop_missing:
                    message = (
                        f"{header[column]} is missing here. Fill it in, or "
                        "leave such rows out with --drop-missing"
                    )
                    raise self.sheet.error(column, cell, message)
            if any(MISSING.fullmatch(name) for name in labels):
                dropped += weight
            else:
                self.cells[labels + implied] += weight
        if dropped:
            self.notes.append(
                f"{self.sheet.name}: rows of weight {float(dropped):g} were left out for missing values."
            )
        if not sum(self.cells.values()):
            raise self._fault("there are no rows of data")

    def _amount(self, cell: Any) -> Fraction:
        column = self._weight or 0
        title, text = self.sheet.header[column], re.sub(r"[\s'’]", "", str(cell))
        if (
            isinstance(cell, str)
            and title.lower() not in _PROBABILITIES
            and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text)
        ):
            raise self.sheet.error(
                column,
                cell,
                f"is the mark in {text} for thousands or for decimals? Write the number without it",
            )
        amount = number_of(label_of(text.removesuffix("%")))
        if amount is None or amount < 0:
            raise self.sheet.error(
                column, cell, f"`{cell}` under {title} is not a count or a probability"
            )
        return amount / 100 if text.endswith("%") else amount

    def _size(self) -> int | None:
        name, total = self.sheet.name, sum(self.cells.values())
        title = None if self._weight is None else self.sheet.header[self._weight]
        if (
            all(weight == int(weight) for weight in self.cells.values())
            and (title or "").lower() not in _PROBABILITIES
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
        if (title or "").lower() in _PROBABILITIES and not sums_to_one:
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

    def _refuse_unnamed_table(self) -> None:
        """A table whose counts were not recognised would pass for one record in each cell."""
        named = [
            column for column, title in enumerate(self.sheet.header) if self._lookup.get(title)
        ]
        if not self._spare_columns() or (self.size or 0) > MAX_STATES**2:
            return
        if max(self.sheet.count(named).values()) == 1:
            for column in self._spare_columns():
                if all(
                    NUMBER.fullmatch(re.sub(r"[\s%]", "", str(cell)))
                    for (cell,) in self.sheet.count([column])
                ):
                    title = self.sheet.header[column]
                    raise self._fault(
                        f"no row repeats, so is `{title}` a count? Say "
                        f"`--weight {title}` or `--weight none`"
                    )
