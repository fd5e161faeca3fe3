"""The sheet in which the instructor marks written answers and overrides other marks.

Grading adds a row for each written answer, and never takes a row or a typed cell away.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from labkit.course.exercises import id_key
from labkit.errors import FileError
from labkit.teaching.grading._marks import Mark, Result
from labkit.teaching.grading._tables import as_csv
from labkit.teaching.roster._sheets import bare, cell_number, cell_text, read_sheet

_HEADINGS = ("id", "name", "item", "points", "out of", "comment", "check", "answer", "submission", "version")
#: In place of an item: points to add to the total, and the total itself.
_WHOLE = ("adjustment", "total")
_EVERYONE = "everyone"
_CHANGED = "The work has changed since this mark was given."

Row = dict[str, str]


class ManualSheet:
    """Making one reads the file, if there is one, and raises for a cell that makes no sense.

    Attributes:
        warnings: after `apply`, a sentence for each row that was not used, or needs another look.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._headings = list(_HEADINGS)
        self._rows: dict[int, Row] = {}
        self.warnings: list[str] = []
        if path.exists():
            self._read()
        self._as_read = [dict(row) for row in self._rows.values()]

    def apply(self, results: Sequence[Result], lessons: Sequence[str]) -> None:
        """Put the instructor's points in place, and add a row for each written answer that has none."""
        titles = [mark.item.title for mark in results[0].marks]
        titles += [f"{' + '.join(lessons)}: {word}" for word in _WHOLE]
        students = _Students(results)
        found: dict[tuple[int, str], int] = {}
        # A student's own row comes last, so that it overrides one for everyone.
        for number, row in sorted(self._rows.items(), key=lambda each: not _is_for_everyone(each[1])):
            title = self._title(number, row, titles)
            for place in self._places(number, row, students) if title else ():
                earlier = self._rows.get(found.get((place, title), 0))
                is_taken = earlier is not None and _is_typed(earlier)
                if is_taken and not _is_typed(row):
                    continue
                if earlier and is_taken and _is_for_everyone(earlier) == _is_for_everyone(row):
                    raise FileError(
                        f"{self._path}: rows {found[place, title]} and {number} both mark {title} for "
                        f"{results[place].submission.name}. Keep one, and grade again."
                    )
                found[place, title] = number

        for index, title in enumerate(titles):
            for place, result in enumerate(results):
                number = found.get((place, title), 0)
                if index >= len(result.marks):
                    if number:
                        _adjust(result, self._rows[number])
                elif number:
                    result.marks[index] = self._marked(number, result, result.marks[index])
                elif result.marks[index].status == "unmarked" and result.marks[index].item.points:
                    self._add_row(result, result.marks[index])

    def content(self, delimiter: str) -> bytes | None:
        """None if the file is already as it should be."""
        rows = list(self._rows.values())
        if self._path.exists() and rows == self._as_read:
            return None
        cells = [[_cell(row, heading) for heading in self._headings] for row in rows]
        return as_csv([self._headings, *cells], delimiter)

    def _read(self) -> None:
        own = {bare(heading): heading for heading in _HEADINGS}
        sheet = read_sheet(self._path, own)
        if not (sheet.columns("item") and sheet.columns("points") and sheet.columns("id", "name")):
            raise FileError(f"{self._path} needs the headings name, item and points. Put them back.")
        headings: dict[str, None] = {}  # an ordered set, since a spreadsheet may save thousands
        for place, written in enumerate(sheet.headings, start=1):
            heading = own.get(bare(written), written.strip())
            if heading in headings and heading in _HEADINGS:
                raise FileError(f"{self._path} has two columns headed {heading}. Rename one.")
            while not heading or heading in headings:
                heading = f"{heading} column {place}".strip()
            headings[heading] = None
        self._headings = list(headings | dict.fromkeys(_HEADINGS))
        for number, cells in sheet.rows.items():
            row = dict.fromkeys(self._headings, "") | dict(zip(headings, map(cell_text, cells), strict=True))
            if row["points"] and cell_number(row["points"]) is None:
                raise FileError(
                    f"{self._path}, row {number}: {row['points'][:40]!r} is not a number of points. "
                    "Write one such as 1.5, and put any words under comment."
                )
            self._rows[number] = row

    def _title(self, number: int, row: Row, titles: list[str]) -> str:
        """The row's item in full. It is written back so, to keep the row from applying to another lesson."""
        typed = bare(row["item"])
        fitting = [title for title in titles if typed in (bare(title), bare(title.rpartition(": ")[2]))]
        if len(fitting) == 1:
            row["item"] = fitting[0]
            return fitting[0]
        if _is_typed(row):
            cause = f"could be {' or '.join(fitting[:3])}" if fitting else "is not among what is being marked"
            self._warn(number, f"was not used: the item {row['item']!r} {cause}.")
        return ""

    def _places(self, number: int, row: Row, students: _Students) -> list[int]:
        places = students.places(row)
        if len(places) == 1 or _is_for_everyone(row):
            return places
        if _is_typed(row):
            cause = "several students; give an id or a submission" if places else "no student"
            self._warn(number, f"was not used: {row['id'] or row['name']!r} fits {cause}.")
        return []

    def _marked(self, number: int, result: Result, mark: Mark) -> Mark:
        row = self._rows[number]
        points = cell_number(row["points"])
        if not _is_for_everyone(row):
            if points is not None and row["version"] not in ("", mark.fingerprint):
                row["check"] = _CHANGED
            row |= _about(result, mark)
            if row["check"]:
                self._warn(
                    number, f"({row['name']}, {row['item']}): {row['check']} Look, and empty its check."
                )
        if points is None:
            return dataclasses.replace(mark, reason=f"{mark.reason} {row['comment']}".strip())
        if not 0 <= points <= mark.item.points:
            raise FileError(
                f"{self._path}, row {number}: {mark.item.title} is out of {mark.item.points:g}, so it cannot get "
                f"{points:g}. For a bonus or a penalty, add a row whose item is adjustment."
            )
        reason = f"Marked by the instructor. {row['comment']}".strip()
        return dataclasses.replace(mark, status="by hand", by_hand=points, reason=reason)

    def _add_row(self, result: Result, mark: Mark) -> None:
        number = next(reversed(self._rows), 1) + 1
        self._rows[number] = dict.fromkeys(self._headings, "") | _about(result, mark)

    def _warn(self, number: int, text: str) -> None:
        self.warnings.append(f"{self._path.name}, row {number} {text}")


class _Students:
    """Finds a row's student by its id; or else by its submission's file name; or else by its name."""

    def __init__(self, results: Sequence[Result]) -> None:
        self._present = [place for place, each in enumerate(results) if each.submission.label]
        self._known: dict[tuple[str, str], list[int]] = {}
        for place, result in enumerate(results):
            submission = result.submission
            ids = [*submission.student.ids, submission.student.id] if submission.student else []
            keys = {("id", each) for each in ids}
            keys |= {
                ("submission", submission.label),
                ("name", submission.name),
                ("name", submission.typed_name),
            }
            for column, text in {(column, id_key(text)) for column, text in keys if text}:
                self._known.setdefault((column, text), []).append(place)
        self._has_ids = any(column == "id" for column, _ in self._known)

    def places(self, row: Row) -> list[int]:
        if _is_for_everyone(row):
            return self._present
        # An id that fits nobody is a student who left, and not another one of the same name.
        columns = ("id",) if row["id"] and self._has_ids else ("submission", "name")
        fitting = (self._known.get((column, id_key(row[column])), []) for column in columns)
        return next(filter(None, fitting), [])


def _about(result: Result, mark: Mark) -> Row:
    """The cells that labkit keeps up to date."""
    submission = result.submission
    cells = {
        "name": submission.name,
        "item": mark.item.title,
        "out of": f"{mark.item.points:g}",
        "answer": mark.answer[:2000],
        "submission": submission.label,
        "version": mark.fingerprint,
    }
    if submission.student:
        cells["id"] = submission.student.id
    return {heading: cell_text(text) for heading, text in cells.items()}


def _adjust(result: Result, row: Row) -> None:
    points = cell_number(row["points"])
    if points is None:
        return
    if row["item"].endswith("total"):
        result.adjustment = max(points, 0) - result.earned
        result.has_set_total = True
        result.notes.append(f"The instructor set the total to {result.total:g}. {row['comment']}".strip())
    else:
        result.adjustment = max(points, -result.earned)
        result.notes.append(f"The instructor adjusted the total by {points:+g}. {row['comment']}".strip())


def _is_for_everyone(row: Row) -> bool:
    return _EVERYONE in (row["id"].casefold(), row["name"].casefold()) and not row["submission"]


def _is_typed(row: Row) -> bool:
    return bool(row["points"] or row["comment"])


def _cell(row: Row, heading: str) -> str | float:
    number = cell_number(row[heading]) if heading in ("points", "out of") else None
    return row[heading] if number is None else number
