"""A model written out, one row of one table to a line."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ..kernel.terms import TARGET
from ..syntax.printer import Printer
from .model import Model, Node
from .tables import Table


def number(value: Any) -> str:
    """Exactly: as a short decimal if there is one, else as a fraction."""
    exact = Fraction(value)
    if exact.denominator == 1 or 10**6 % exact.denominator:
        return str(exact)
    return f"{float(exact):.6f}".rstrip("0")


def rounded(value: Any) -> str:
    """For reading: exact if that is short, else to six figures."""
    exact = number(value)
    return exact if len(exact) <= 8 else f"{float(value):.6g}"


def hidden_names(model: Model) -> dict[tuple[int, int], str]:
    taken = {name.casefold() for name in model.diagram.names}
    stem = "U"
    while any(name.startswith(stem.casefold()) and name[len(stem) :].isdigit() for name in taken):
        stem += "U"
    return {edge: f"{stem}{index}" for index, edge in enumerate(sorted(model.hidden), start=1)}


def model_lines(model: Model) -> list[str]:
    """State 0 takes the rest of each row. Variables that are left out are constant."""
    diagram, printer, hidden = model.diagram, Printer(model.diagram), hidden_names(model)

    def event(node: Node, state: int) -> str:
        if isinstance(node, tuple):
            return f"{hidden[node]}={state}"
        return f"{diagram.names[node]}={model.states[node][state]}"

    def rows(symbol: str, table: Table) -> Iterator[str]:
        *inputs, node = table.axes
        for index in np.ndindex(table.cells.shape[:-1]):
            row = table.cells[index]
            given = " | " * bool(inputs) + ", ".join(map(event, inputs, index))
            yield "; ".join(
                f"{symbol}({event(node, state)}{given}) = {number(Fraction(weight, row.sum()))}"
                for state, weight in enumerate(row)
                if not event(node, state).endswith("=0")
            )

    lines = [f"{hidden[a, b]} confounds {diagram.names[a]}, {diagram.names[b]}" for a, b in hidden]
    for edge in hidden:
        lines += rows(printer.symbol(TARGET), model.hidden[edge])
    for (domain, _), table in sorted(model.mechanisms.items(), key=lambda item: item[0]):
        lines += rows(printer.symbol(domain), table)
    for index, table in model.policies.items():
        lines += rows(diagram.policies[index].name, table)
    return lines
