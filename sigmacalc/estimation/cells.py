"""What the cells of a table of data stand for."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ..syntax.source import InputError

MAX_STATES = 100
_MAX_FRACTIONAL_STATES = 20
MISSING = re.compile(r"|n/?a|<na>|na[nt]|null|[.?-]|-?inf(inity)?|#n/a|#[\w/]+[!?]", re.IGNORECASE)
NUMBER = re.compile(r"[-+]?(\d{1,30}[.,]?\d{0,30}|[.,]\d{1,30})([eE][-+]?\d{1,2})?")


def label_of(cell: Any) -> str:
    """A cell as the name of a state. All spellings of one number give one name."""
    text = " ".join(
        unicodedata.normalize("NFKC", "" if cell is None else str(cell)).replace("−", "-").split()
    )
    return (
        format(Decimal(text.replace(",", ".")).normalize() + 0, "f")
        if NUMBER.fullmatch(text)
        else text
    )


def number_of(label: str) -> Fraction | None:
    return Fraction(label) if NUMBER.fullmatch(label) else None


def state_order(label: str) -> tuple[Fraction | int, str]:
    return number_of(label) or 0, label


def check_discrete(file: str, title: str, states: Collection[str], records: int | None) -> None:
    fractional = any(number and number.denominator > 1 for number in map(number_of, states))
    hardly_repeat = records is not None and len(states) > max(4, records / 2)
    if len(states) > MAX_STATES or (
        fractional and (len(states) > _MAX_FRACTIONAL_STATES or hardly_repeat)
    ):
        raise InputError(
            (
                f"the column {title} looks continuous, with {len(states)} "
                "different values: group it into a few states"
            ),
            file,
        )
