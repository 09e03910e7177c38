"""Whether a sheet's rows are records or cells of a table, and what each row weighs."""

import re
from fractions import Fraction
from math import prod
from typing import Any

from ..syntax.names import Names
from ..syntax.source import InputError
from .cells import MAX_STATES, MISSING, NUMBER, label_of, number_of
from .sheets import Sheet

COUNTS = ("count", "counts", "n", "freq", "frequency")
PROBABILITIES = ("p", "prob", "probability")
_MAX_TABLE_ROWS = MAX_STATES**2
_MAX_SPLITTING_COLUMNS = 12


def _spare_columns(sheet: Sheet, lookup: Names[int]) -> list[int]:
    return [column for column, title in enumerate(sheet.header) if title and not lookup.get(title)]


def weight_column(sheet: Sheet, lookup: Names[int], chosen: str | None) -> int | None:
    """The column `chosen`, if the sheet has it; else one with a usual name for weights."""
    header, wanted = sheet.header, (chosen or "").lower()
    spare = {header[column].lower(): column for column in _spare_columns(sheet, lookup)}
    if wanted == "none" or wanted in spare:
        return spare.get(wanted)
    found = [spare[title] for title in COUNTS + PROBABILITIES if title in spare]
    others = [column for column, title in enumerate(header) if title and column not in found]
    if found and max(sheet.count(others).values(), default=1) > 1:
        raise asking_for_weight(sheet, found[0], "rows repeat, so is `{}` their weight?")
    return found[0] if found else None


def asking_for_weight(sheet: Sheet, column: int, question: str) -> InputError:
    title = sheet.header[column]
    advice = f"Say `--weight {title}` or `--weight none`"
    return InputError(f"{question.format(title)} {advice}", sheet.name)


def unnamed_counts(sheet: Sheet, lookup: Names[int], rows: int, sparse: bool) -> int | None:
    """A column that may be a table's counts, which would pass for one record in each cell.

    A table has no cell twice and, unless it is `sparse`, has most of the cells that there could be.
    """
    spare = _spare_columns(sheet, lookup)
    named = [column for column, title in enumerate(sheet.header) if lookup.get(title)]
    if not spare or rows > _MAX_TABLE_ROWS:
        return None
    if sparse and len(sheet.count(named)) == rows:
        return next((column for column in spare if _is_numeric(sheet, column)), None)
    # The table may be split by columns that the diagram does not have.
    sizes = {
        column: len(sheet.count([column])) for column in named + spare[:_MAX_SPLITTING_COLUMNS]
    }
    for column in spare[:_MAX_SPLITTING_COLUMNS]:
        key = [c for c in sizes if c in named or (c != column and sizes[c] <= rows / 2)]
        if prod(sizes[c] for c in key) <= 2 * rows and len(sheet.count(key)) == rows:
            if _is_numeric(sheet, column):
                return column
    return None


def _is_numeric(sheet: Sheet, column: int) -> bool:
    """Published tables leave some counts blank, or give them as `<5`."""
    cells = [re.sub(r"[\s%,'’<]", "", label_of(cell)) for (cell,) in sheet.count([column])]
    present = [cell for cell in cells if not MISSING.fullmatch(cell)]
    numbers = sum(bool(NUMBER.fullmatch(cell.replace(".", ""))) for cell in present)
    return 2 * numbers > len(present)


def amount(sheet: Sheet, column: int, cell: Any) -> Fraction:
    title, text = sheet.header[column], re.sub(r"[\s'’]", "", str(cell))
    if re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})+", text):
        text = re.sub("[.,]", "", text)
    grouped = isinstance(cell, str) and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text)
    if grouped and title.lower() not in PROBABILITIES:
        message = (
            f"is the mark in {text} for thousands or for decimals? Write the number without it"
        )
        raise sheet.error(column, cell, message)
    number = number_of(label_of(text.removesuffix("%")))
    if number is None or number < 0:
        raise sheet.error(column, cell, f"`{cell}` under {title} is not a count or a probability")
    return number / 100 if text.endswith("%") else number
