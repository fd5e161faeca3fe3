"""The class list, from Canvas's gradebook, one of Moodle's exports, or a plain table."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from labkit.course.exercises import id_key
from labkit.errors import FileError
from labkit.teaching.roster._sheets import Sheet, cell_text, read_sheet

MAX_STUDENTS = 5_000

# Headings, as `bare` gives them. Of several ids, the first is the one that the marks show.
_NUMBERS = ("sisuserid", "idnumber", "studentid", "studentnumber", "studentno", "matrikelnummer", "idnummer")
_PLAIN_IDS = ("id", "userid", "sid", "number")
_LOGINS = ("sisloginid", "username", "login", "loginid", "netid")
_EMAILS = ("email", "emailaddress", "mail", "studentemail", "emailadresse")
_NAMES = ("student", "fullname", "name", "studentname", "vollständigername")
_FIRST_NAMES = ("firstname", "givenname", "givennames", "forename", "first", "vorname")
_LAST_NAMES = ("lastname", "surname", "familyname", "last", "nachname")
_KNOWN = {*_NUMBERS, *_PLAIN_IDS, *_LOGINS, *_EMAILS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, "identifier"}
#: One word with a digit in it.
_LIKE_AN_ID = re.compile(r"[^\s\d]*\d\S*")

#: Canvas's gradebook, Moodle's grading worksheet for one assignment, or any other table.
Kind = Literal["canvas", "worksheet", "plain"]


@dataclass(frozen=True)
class Student:
    name: str
    #: The institution's number, the login and the address; "" for those that the roster lacks.
    number: str = ""
    login: str = ""
    email: str = ""
    #: The number that the platform puts in the names of their files.
    platform_id: str = ""
    is_late: bool = False
    #: Their row in the roster's sheet.
    row: int = 0

    @property
    def id(self) -> str:
        return self.number or self.login or self.email or self.platform_id or self.name

    @property
    def ids(self) -> list[str]:
        """Those that a student knows, and might type."""
        return [each for each in (self.number, self.login, self.email) if each]

    @property
    def all_ids(self) -> list[str]:
        """Those, or the name where the roster has none."""
        return self.ids or [self.name]


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    kind: Kind
    sheet: Sheet


def read_roster(path: Path) -> Roster:
    sheet = read_sheet(path, _KNOWN)
    if not sheet.headings:
        sheet = _with_headings(sheet, path)
    if len(sheet.rows) > MAX_STUDENTS:
        raise FileError(f"{path} is over the limit of {MAX_STUDENTS:,} students. Split it by section.")
    kind: Kind = "plain"
    if sheet.columns("id") and sheet.columns("section") and _is_from_canvas(sheet):
        kind = "canvas"
    elif sheet.columns("identifier") and sheet.columns("grade") and sheet.columns("lastmodifiedgrade"):
        kind = "worksheet"

    students: dict[str, Student] = {}
    for row in sheet.rows:
        student = _student(sheet, row, kind)
        if student is None:
            continue
        _check(student, path)
        earlier = students.setdefault(id_key(student.id), student)
        # A student of two sections has two rows. With names alone, nothing shows that they are one student.
        if earlier is not student and (earlier.name != student.name or student.id == student.name):
            raise FileError(
                f"{path}: rows {earlier.row} and {row} are both {student.id!r}. Give each student their own id."
            )
    if not students:
        raise FileError(f"{path} has no students. It needs a column headed id, email or name.")
    return Roster(list(students.values()), kind, sheet)


def _is_from_canvas(sheet: Sheet) -> bool:
    """Canvas leaves out the SIS columns for an instructor who may not see them."""
    return bool(sheet.columns("sisloginid", "sisuserid")) or sheet.headings[:3] == [
        "Student",
        "ID",
        "Section",
    ]


def _student(sheet: Sheet, row: int, kind: Kind) -> Student | None:
    """None for a row that is not a student's."""

    def cell(*headings: str) -> str:
        texts = (cell_text(sheet.rows[row][place]) for place in sheet.columns(*headings))
        return next((text for text in texts if text not in ("", "-", "N/A", "n/a", "NA", "NULL")), "")

    in_parts = f"{cell(*_FIRST_NAMES)} {cell(*_LAST_NAMES)}".strip()
    name = in_parts if cell(*_FIRST_NAMES) and cell(*_LAST_NAMES) else f"{in_parts} {cell(*_NAMES)}".strip()
    number = cell(*_NUMBERS)
    platform_id = ""
    if kind == "canvas":
        platform_id = cell("id")
        # "Points Possible" and "Manual Posting" have no id, and Canvas's Student View adds a student of its own.
        is_points_row = not (platform_id or number or cell(*_LOGINS))
        if is_points_row or (name in ("Student, Test", "Test Student") and not number):
            return None
    elif kind == "worksheet":
        platform_id = re.sub(r"\D", "", cell("identifier"))
    else:
        number = number or cell(*_PLAIN_IDS)
    student = Student(
        name=name or number or cell(*_LOGINS, *_EMAILS, "identifier"),
        number=number,
        login=cell(*_LOGINS),
        email=cell(*_EMAILS),
        platform_id=platform_id,
        is_late=kind == "worksheet" and bool(re.search(r"\blate\b", cell("status"))),
        row=row,
    )
    return student if student.name else None


def _check(student: Student, path: Path) -> None:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", student.number, re.IGNORECASE):
        raise FileError(
            f"{path}, row {student.row}: a spreadsheet has rounded the id to {student.number}. "
            "Export the roster again, and do not save it from the spreadsheet."
        )
    if max(map(len, (student.name, *student.ids))) > 200 or student.name.count("@") > 1:
        raise FileError(f"{path}, row {student.row} runs on into other rows. Check its quotes.")


def _with_headings(sheet: Sheet, path: Path) -> Sheet:
    """For a bare list, or one in another language: a column is known by what most of its cells hold."""
    columns = [[cell for cell in column if cell.strip()] for column in zip(*sheet.rows.values(), strict=True)]
    headings = []
    for cells in columns:
        if sum("@" in cell for cell in cells) * 2 >= max(len(cells), 1):
            headings.append("email")
        elif sum(bool(_LIKE_AN_ID.fullmatch(cell.strip())) for cell in cells) * 2 >= max(len(cells), 1):
            headings.append("id")
        else:
            headings.append("name")
    if headings.count("id") > 1 or headings.count("email") > 1 or headings.count("name") > 2:
        raise FileError(f"{path} has no heading that labkit knows. Head its columns id, name and email.")
    telling = [place for place, heading in enumerate(headings) if heading != "name"]
    if headings.count("name") == 2:
        headings[headings.index("name")] = "first name"
    rows = dict(sheet.rows)
    first = min(rows, default=None)
    if first and telling and not any(re.search(r"[@\d]", rows[first][place]) for place in telling):
        del rows[first]  # its own headings
    return Sheet(headings, rows)
