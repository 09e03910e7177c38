"""CSV files and data frames, reduced to their distinct rows."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, Protocol

from charset_normalizer import from_bytes

from ..syntax.source import InputError

_ROWS_ABOVE_HEADER = 50
_HEADER_WITHIN = 100_000  # characters
_CHUNK = re.compile(r"(?s:.{1,30000}).*")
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
        self._text = (
            self._text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else self._text
        )
        top = self._text[:_HEADER_WITHIN].split("\n")[:_ROWS_ABOVE_HEADER]
        candidates = [
            (score(row), -index, delimiter, row)
            for delimiter in ",;\t|"
            for index, line in enumerate(top)
            for row in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        ]
        _, above, self._delimiter, header = max(candidates, key=itemgetter(0, 1))
        self.header, self._first_line = [cell.strip() for cell in header], 2 - above
        self._body = sum(len(line) + 1 for line in top[: 1 - above])
        self.notes = [f"{self.name}: the header is taken to be line {1 - above}."] * bool(above)

    def _rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Each row as wide as the header; a blank one is empty."""
        self._reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True)
        width = len(self.header)
        try:
            for row in self._reader:
                if not "".join(row).strip():
                    yield []
                else:
                    extra = any(map(str.strip, row[width:]))
                    yield row if extra else row[:width] + [""] * (width - len(row))
        except csv.Error as error:
            raise InputError(f"this is not valid CSV: {error}", self.name) from None

    def _in_order(self) -> Iterator[list[str]]:
        return self._rows(io.StringIO(self._text[self._body :]))

    @cached_property
    def _distinct(self) -> list[tuple[list[str], int]]:
        """Discrete data repeat, so lines are counted before they are parsed, unless a cell spans two."""
        lines: Counter[str] = Counter()
        for chunk in _CHUNK.finditer(self._text, self._body):  # small lists stay in the cache
            lines.update(chunk[0].split("\n"))
        if any(line.count('"') % 2 for line in lines):
            rows = [(row, 1) for row in self._in_order() if row]
        else:
            rows = [pair for pair in zip(self._rows(lines), lines.values(), strict=True) if pair[0]]
        if any(len(row) > len(self.header) for row, _ in rows):
            wide = next(row for row in self._in_order() if len(row) > len(self.header))
            raise self._here(f"this row has {len(wide)} cells, and the header {len(self.header)}")
        return rows

    def _here(self, message: str) -> InputError:
        line = self._first_line + self._reader.line_num - 1
        return InputError(message, self.name, line, 1, self._text.split("\n", line)[line - 1])

    def count(self, columns: Sequence[int]) -> Counter[tuple[Any, ...]]:
        counts: Counter[tuple[Any, ...]] = Counter()
        for row, times in self._distinct:
            counts[tuple([row[column] for column in columns])] += times
        return counts

    def error(self, column: int, cell: Any, message: str) -> InputError:
        next(row for row in self._in_order() if row and row[column] == cell)
        return self._here(message)


class FrameSheet:
    """A data frame, or a mapping from names to columns."""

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
