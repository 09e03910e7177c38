"""CSV files and data frames, reduced to their distinct rows."""

import csv
import io
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any, Protocol

from charset_normalizer import from_bytes

from ..syntax.source import InputError

_ROWS_ABOVE_HEADER = 50
_MAX_BYTES = 2**30


class Sheet(Protocol):
    name: str
    header: list[str]
    notes: list[str]

    def count(self, columns: Sequence[int]) -> Counter[tuple[Any, ...]]:
        """How often each combination of cells occurs in some columns."""

    def error(self, column: int, cell: Any, message: str) -> InputError:
        """An error at the first row that has this cell."""


class CsvSheet:
    """The header is the row, near the top, that `score` finds the most variables in."""

    def __init__(self, path: str | os.PathLike[str], score: Callable[[Sequence[str]], int]) -> None:
        self.name = os.fspath(path)
        try:
            with Path(path).open("rb") as file:
                data = file.read(_MAX_BYTES)
        except OSError as error:
            raise InputError(f"cannot read this file: {error.strerror}", self.name) from None
        decoded = (
            len(data) < _MAX_BYTES
            and from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        )
        if not decoded or "\0" in (text := str(decoded)):
            raise InputError(
                "this is not a CSV file of under 1 GB: save the sheet as CSV", self.name
            )
        self._text = text.lstrip("\ufeff").rstrip("\x1a")
        tops = [
            (score(row), -index, delimiter, row)
            for delimiter in ",;\t|"
            for index, row in enumerate(
                islice(self._rows(delimiter, strict=False), _ROWS_ABOVE_HEADER)
            )
        ]
        _, above, self._delimiter, header = max(tops, key=itemgetter(0, 1), default=(0, 0, ",", []))
        self.header, self._above = [cell.strip() for cell in header], -above
        self.notes = [f"{self.name}: the header is taken to be line {1 - above}."] * bool(above)

    def _rows(self, delimiter: str, strict: bool = True) -> Iterator[list[str]]:
        self._reader = csv.reader(
            io.StringIO(self._text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            yield from self._reader
        except csv.Error as error:
            if strict:
                raise InputError(f"line {self._reader.line_num}: {error}", self.name) from None

    def _records(self) -> Iterator[list[str]]:
        width = len(self.header)
        for row in islice(self._rows(self._delimiter), self._above + 1, None):
            if len(row) == width and any(row):
                yield row
            elif any(map(str.strip, row[width:])):
                raise self._here(f"this row has {len(row)} cells, and the header {width}")
            elif any(map(str.strip, row)):
                yield row[:width] + [""] * (width - len(row))

    def _here(self, message: str) -> InputError:
        line = self._reader.line_num
        text = next(islice(io.StringIO(self._text, newline=None), line - 1, None), "").rstrip("\n")
        return InputError(message, self.name, line, 1, text)

    def count(self, columns: Sequence[int]) -> Counter[tuple[Any, ...]]:
        counts = Counter(map(itemgetter(*columns), self._records()))
        return counts if len(columns) > 1 else Counter({(cell,): n for cell, n in counts.items()})

    def error(self, column: int, cell: Any, message: str) -> InputError:
        next(row for row in self._records() if row[column] == cell)
        return self._here(message)


class FrameSheet:
    """A pandas or polars data frame, or a mapping from names to columns."""

    def __init__(self, frame: Any, name: str) -> None:
        self.frame, self.name, self.notes = frame, name, list[str]()
        self._keys = list(getattr(frame, "columns", frame))
        self.header = [str(key).strip() for key in self._keys]

    def count(self, columns: Sequence[int]) -> Counter[tuple[Any, ...]]:
        keys = [self._keys[column] for column in columns]
        if hasattr(self.frame, "groupby"):
            sizes = self.frame.groupby(keys, dropna=False, observed=True, sort=False).size()
            return Counter({key if keys[1:] else (key,): int(n) for key, n in sizes.items()})
        if len({len(self.frame[key]) for key in keys}) > 1:
            raise InputError("the columns have different lengths", self.name)
        return Counter(zip(*(self.frame[key] for key in keys), strict=True))

    def error(self, column: int, cell: Any, message: str) -> InputError:
        cells = map(str, self.frame[self._keys[column]])
        alike = ("None", "nan", "<NA>") if str(cell) in ("nan", "<NA>") else (str(cell),)
        row = next((index for index, other in enumerate(cells) if other in alike), None)
        return InputError(f"row {row} (from 0): " * (row is not None) + message, self.name)
