"""Numeric columns for the estimators, and what they return."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..estimation.sheets import Data, open_sheet
from ..syntax.names import Names
from ..syntax.source import InputError

Array = NDArray[np.float64]


class Columns(NamedTuple):
    instruments: Array
    covariates: Array
    outcome: Array
    names: Sequence[str]  # of the covariates
    notes: Sequence[str]


def _names(listed: str | Iterable[str]) -> list[str]:
    return [
        name.strip()
        for name in (listed.split(",") if isinstance(listed, str) else listed)
        if name.strip()
    ]


def read_columns(
    data: Data,
    instruments: str | Iterable[str],
    outcome: str,
    covariates: str | Iterable[str] | None,
    drop_missing: bool = False,
) -> Columns:
    """The covariates are by default all other columns that have a name.

    A control, which is free of the hidden causes, is both an instrument and a covariate.
    """
    sources, chosen = _names(instruments), _names(() if covariates is None else covariates)
    wanted = [*sources, outcome, *chosen]
    lookup = Names((name, number) for number, name in enumerate(wanted, start=1))
    sheet = open_sheet(data, lookup, "the data")
    if not sources or any(len({outcome, *each}) <= len(each) for each in (sources, chosen)):
        raise InputError("name at least one instrument, and each column only once in a list")
    columns = [sheet.require(name, lookup) for name in wanted]
    if not chosen:
        columns += [
            column for column, title in enumerate(sheet.header) if title and column not in columns
        ]
    names = [sheet.header[column] for column in columns]
    if len(columns) == len(sources) + 1 or len(set(names)) < len(set(columns)):
        raise InputError(
            "expected at least one covariate, and no two columns with one name", sheet.name
        )
    advice = "; to leave the column out, name the covariates"
    distinct = {column: advice * (place >= len(wanted)) for place, column in enumerate(columns)}
    values = sheet.numbers(distinct, drop_missing)
    if len(distinct) < len(columns):
        values = values[[list(distinct).index(column) for column in columns]]
    if values.shape[1] <= len(columns) + 1:
        raise InputError(
            f"{len(columns)} columns need more than {len(columns) + 1} rows", sheet.name
        )
    for name, own in zip(names, values, strict=True):
        if own.min() == own.max():
            raise InputError(f"the column {name} is constant", sheet.name)
    cut = len(sources)
    return Columns(values[:cut].T, values[cut + 1 :].T, values[cut], names[cut + 1 :], sheet.notes)


class Candidate(NamedTuple):
    coefficients: dict[str, float]
    p_value: float


class Fit(NamedTuple):
    """Only the verdicts `estimated` and `predictive` come with coefficients.

    `candidates` has the other fits that the test accepts or, if it accepts none, the best one.
    """

    method: str
    verdict: str  # or not-identified, or rejected
    message: str
    coefficients: dict[str, float] | None = None
    intercept: float | None = None
    p_value: float | None = None
    candidates: Sequence[Candidate] = ()
    notes: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"candidates": [each._asdict() for each in self.candidates]}

    def __str__(self) -> str:
        lines = [f"{self.method}: {self.verdict.replace('-', ' ')}. {self.message}"]
        if self.coefficients is not None:
            rows = [*self.coefficients.items(), ("(intercept)", self.intercept)]
            lines += [
                f"  {name:{max(len(n) for n, _ in rows)}}  {value: .6g}" for name, value in rows
            ]
        for each in self.candidates if self.verdict != "rejected" else ():
            fit = ", ".join(
                f"{name} {value:.4g}" for name, value in each.coefficients.items() if value
            )
            lines.append(f"  could be: {fit} (p = {each.p_value:.3g})")
        return "\n".join([*lines, *self.notes]) + "\n"


def accepted(method: str, verdict: str, message: str, columns: Columns, best: Candidate) -> Fit:
    slopes = np.array(list(best.coefficients.values()))
    intercept = float((columns.outcome - columns.covariates @ slopes).mean())
    return Fit(
        method, verdict, message, best.coefficients, intercept, best.p_value, notes=columns.notes
    )
