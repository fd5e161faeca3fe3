"""A table that a platform exported, or that a person saved from a spreadsheet."""

from __future__ import annotations

import csv
import io
import itertools
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labkit._files import read_text
from labkit.errors import FileError

MAX_BYTES = 20_000_000
MAX_ROWS = 50_000
#: Titles and notes may stand above the headings.
_ROWS_SEARCHED = 20
_DELIMITERS = (",", ";", "\t", "|")


@dataclass(frozen=True)
class Sheet:
    #: As they were written; none if no row had a known one.
    headings: list[str]
    #: The rows below them that hold something, by their number in a spreadsheet. All have the same length.
    rows: dict[int, list[str]]

    def columns(self, *names: str) -> list[int]:
        """The places of the columns that have these headings, as `bare` gives them, in the order of `names`."""
        return [place for name in names for place in self._places.get(name, [])]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, heading in enumerate(self.headings):
            places.setdefault(bare(heading), []).append(place)
        return places


def read_sheet(path: Path, known: Collection[str]) -> Sheet:
    """The table in a CSV file. Its headings are the first row that has the most of the `known` ones."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise FileError(f"{path} is a workbook. Export it, or save it, as CSV.")
    text = read_text(path, max_bytes=MAX_BYTES)
    delimiter = max(_DELIMITERS, key=lambda each: _fit(text, each, known))
    rows = _rows(text, delimiter, path)
    if len(rows) > MAX_ROWS:
        raise FileError(f"{path} is over the limit of {MAX_ROWS:,} rows.")

    counts = [_known_in(row, known) for row in rows[:_ROWS_SEARCHED]]
    first = counts.index(max(counts)) + 1 if any(counts) else 0
    headings = rows[first - 1] if first else []
    filled = {number: row for number, row in enumerate(rows[first:], start=first + 1) if _has_content(row)}
    width = len(headings) or min(max(map(len, filled.values()), default=0), 100)
    for number, row in filled.items():
        if "".join(row[width:]).strip():
            raise FileError(
                f"{path}, row {number} has more cells than there are headings. "
                f'Put "quotes" round a cell that has a {delimiter!r} in it.'
            )
    padded = {number: (row + [""] * width)[:width] for number, row in filled.items()}
    # Files that were pasted together have the headings again.
    return Sheet(headings, {number: row for number, row in padded.items() if row != headings})


def _rows(text: str, delimiter: str, path: Path) -> list[list[str]]:
    """At most one more than the limit."""
    # Unless it is strict, the reader lets a quote that is never closed swallow all the rows below it.
    # A strict one takes no spaces after a closing quote.
    text = re.sub(rf'" +(?=[{delimiter}\n]|\Z)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    try:
        for row in itertools.islice(reader, MAX_ROWS + 1):
            rows.append(row)
    except csv.Error as error:
        raise FileError(f"{path}, row {len(rows) + 1} cannot be read ({error}). Check its quotes.") from None
    return rows


def _has_content(row: list[str]) -> bool:
    """An empty row has none, and nor has a rule or a fence that came along with a table from Markdown."""
    text = "".join(row).strip()
    return bool(bare(text)) and not text.startswith("```")


def _fit(text: str, delimiter: str, known: Collection[str]) -> tuple[int, int]:
    """How many known headings this delimiter shows; and for a list with none, how many lines have it."""
    lines = [line[:20_000] for line in text.split("\n", _ROWS_SEARCHED)[:_ROWS_SEARCHED]]
    headings = max(_known_in(line.split(delimiter), known) for line in lines)
    # A comma may also be part of a name, so it loses a tie.
    return headings, sum(delimiter in line for line in lines) * 2 - (delimiter == ",")


def _known_in(row: list[str], known: Collection[str]) -> int:
    return len({bare(cell) for cell in row}.intersection(known))


def bare(heading: str) -> str:
    """With no case, spaces or punctuation, so that "E-mail address" is "emailaddress"."""
    return re.sub(r"[\W_]", "", heading.casefold())


def cell_text(cell: str) -> str:
    """Without the spaces round it, or what tells a spreadsheet that it is text: '007 and ="007" are 007."""
    text = " ".join(cell.replace("\u200b", "").split())
    return re.sub(r"""^'|^="(.*)"$""", r"\1", text)


def cell_number(cell: str) -> float | None:
    """With a decimal point or a decimal comma; None if it is not a number."""
    try:
        number = float(cell_text(cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
