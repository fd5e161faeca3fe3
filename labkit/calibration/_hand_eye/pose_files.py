"""Reading a table of stamped poses, as a logger, ROS or a spreadsheet saved it."""

from __future__ import annotations

import csv
import datetime
import math
import re
from array import array
from pathlib import Path

import numpy as np

from labkit._arguments import Array
from labkit._files import read_text
from labkit._notices import notice_mistake
from labkit.errors import FileError

MAX_BYTES = 100_000_000
MAX_ROWS = 2_000_000
COLUMNS = "t x y z qx qy qz qw"

_NO_VALUE = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_LINES_SAMPLED = 200

#: What a header may call each column. The first pattern that matches a name wins.
_NAMES = [
    [r"stamp|^time_?stamp", r"^(t|ts|secs?|seconds)$|time"],
    *([rf"(^|_)(p|t|pos|position|trans|translation|p_rs_r)?_?{axis}$"] for axis in "xyz"),
    *(
        [rf"(^|_)(q|quat|quaternion|orientation|rotation|rot|q_rs)_?{axis}$", rf"^{axis}_1$"]
        for axis in "xyz"
    ),
    [r"(^|_)(q|quat|quaternion|orientation|rotation|rot|q_rs)?_?w$"],
]


def read_rows(path: Path) -> Array:
    """(N, 8) rows of t x y z qx qy qz qw, with NaN for each empty cell."""
    text = read_text(path, max_bytes=MAX_BYTES).rstrip()
    if text.count("\n") > MAX_ROWS:
        raise FileError(f"{path} is over the limit of {MAX_ROWS:,} rows. Use a part of it.")
    lines = text.split("\n")
    delimiter = _delimiter(lines)
    above: list[list[str]] = []  # titles, comments and the header
    columns: list[int] = []
    values = array("d")
    for number, line in enumerate(lines, start=1):
        cells = _cells(line, delimiter, f"{path}, line {number}")
        if not columns:
            if _count_numbers(cells) < 5:
                above.append(cells)
                continue
            columns = _columns(above, cells, f"{path}, line {number}")
        if not any(cells) or cells[0].startswith("#") or cells in above[-3:]:
            continue

        fault = _fault(cells, columns)
        if not fault:
            values.extend(_number(cells[column]) or 0.0 for column in columns)
        elif number == len(lines):  # a logger that is stopped leaves half a line
            notice_mistake("a cut last line", f"The last line of {path} {fault}, and was left out.")
        else:
            raise FileError(f"{path}, line {number}, {fault}. Correct it, or delete it.")
    if not values:
        raise FileError(f"{path} holds no poses. It needs a row of {COLUMNS} for each.")
    rows = np.array(values).reshape(-1, len(columns))
    if len(columns) == 9:
        rows[:, 0] += rows[:, 8] / 1e9
    return rows[:, :8]


def _delimiter(lines: list[str]) -> str:
    """The one that splits the most of a sample of the lines into a row of numbers."""
    sample = [line[:2000] for line in lines[:: 1 + len(lines) // _LINES_SAMPLED]]

    def rows_found(delimiter: str) -> int:
        return sum(_count_numbers(_cells(line, delimiter, "")) >= 5 for line in sample)

    # The first wins a tie. The comma is last but one because it may be the decimal mark.
    return max(["\t", ";", "|", ",", " "], key=rows_found)


def _cells(line: str, delimiter: str, place: str) -> list[str]:
    line = line.strip() if delimiter == " " else line
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise FileError(f"{place}, is not a row of a table: {error}.") from None
    return [cell.strip() for cell in cells]


def _number(cell: str) -> float | None:
    """A cell's number; seconds for an ISO date and time; NaN if it is empty; None if it is other text."""
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        if cell.strip().lower() in _NO_VALUE:
            return math.nan
    try:
        moment = datetime.datetime.fromisoformat(cell)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()


def _count_numbers(cells: list[str]) -> int:
    numbers = map(_number, cells)
    return sum(number is not None and math.isfinite(number) for number in numbers)


def _fault(cells: list[str], columns: list[int]) -> str:
    """What is wrong with a row, to follow the line's name in a message; or nothing."""
    if len(cells) <= max(columns):
        return f"has only {len(cells)} of {max(columns) + 1} columns"
    for column in columns:
        if _number(cells[column]) is None:
            return f"has {cells[column][:40]!r} where a number belongs"
    return ""


def _columns(above: list[list[str]], first_row: list[str], place: str) -> list[int]:
    """Where t x y z qx qy qz qw are: by the header's names if it has them all, and otherwise in that order.

    Where the stamp has its nanoseconds in a column of their own, as ROS's has, that column comes ninth.
    """
    for header in reversed(above[-20:]):
        named = _named_columns(header)
        if not named or max(named) >= len(first_row):
            named = _named_columns(_words_in(header)[-len(first_row) :])
        if named:
            return named
    if len(first_row) == 8 and first_row[-1]:
        return list(range(8))
    filled = [column for column, cell in enumerate(first_row) if cell]
    if len(filled) != 8:
        raise FileError(
            f"{place}, has {len(filled)} columns, and no header says which are the pose. "
            f"Give eight, as {COLUMNS}, or a header with those names."
        )
    return filled


def _words_in(header: list[str]) -> list[str]:
    """For a header that is not divided as the rows are, such as "# pose: t [s], x [m], ..." over spaces."""
    without_units = re.sub(r"[(\[][^][()]*[)\]]", "", " ".join(header))
    return re.findall(r"[^\s,;|#]+", without_units)


def _named_columns(header: list[str]) -> list[int]:
    if header[:1] == ["#"]:  # TUM's "# timestamp tx ty tz ..."
        header = header[1:]
    names: list[str] = []
    for cell in header:
        without_unit = re.sub(r"[(\[].*", "", cell[:200].lower())
        name = re.sub(r"[\W_]+", "_", without_unit).strip("_")
        names.append(f"{name}_1" if name in names[:64] else name)  # x y z, and then x y z w

    # Last to first, since "orientation_x" would also pass for x.
    found: list[int] = []
    for patterns in reversed(_NAMES):
        matches = [i for pattern in patterns for i, name in enumerate(names) if re.search(pattern, name)]
        unused = [column for column in matches if column not in found]
        if not unused:
            return []
        found.insert(0, unused[0])
    after_seconds = found[0] + 1
    if after_seconds < len(names) and re.search(r"(^|_)(nano|n)secs?$", names[after_seconds]):
        found.append(after_seconds)
    return found
