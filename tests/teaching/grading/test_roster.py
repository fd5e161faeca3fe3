"""Class lists as the platforms export them, and the files that go back."""

import csv
import shutil

import pytest

from labkit.errors import FileError
from labkit.teaching.roster._roster import read_roster

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (4711),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,13.00,(read only)
"One, Student",501,0070001,s1,A,,
"Twó, Student",502,0070002,s2,A,,
"Three, Student",503,0070003,s3,B,,
"Student, Test",599,,4f2a9c1e7b3d4a5f6e7d8c9b0a1f2e3d4c5b6a79,A,,
"""
WORKSHEET = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Last modified (grade)"
"Participant 11","Student One",s1@example.org,"Submitted for grading - 2 hours late",,100.00,-
"Participant 12","Student Twó",s2@example.org,"No submission",,100.00,-
"""
PLAIN = "First name,Last name,ID number,Email address\nStudent,One,0070001,s1@example.org\nStudent,Twó,0070002,s2@example.org\n"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def roster(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "class.csv").write_bytes(text.encode(encoding))
        return tmp_path / "class.csv"

    return write


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8-sig"),
        (PLAIN.replace("\n", "\r\n"), "cp1252"),
        (PLAIN.replace(",", ";"), "utf-8"),
        (PLAIN.replace(",", "\t"), "utf-16"),
        ("sep=;\n" + PLAIN.replace(",", ";"), "utf-8"),
        (PLAIN.replace(",", ", ") + ",,,\n\n", "utf-8"),
        (PLAIN.replace("First name", "FIRST_NAME"), "utf-8"),
        (PLAIN.replace("Student,", '"Student" ,'), "utf-8"),
        (f"```csv\n{PLAIN}```\n", "utf-8"),
        (PLAIN.replace(",", " | ").replace("\n", "\n---|---|---|---\n", 1), "utf-8"),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(roster, text, encoding):
    students = read_roster(roster(text, encoding)).students
    assert [(each.name, each.number, each.email) for each in students] == [
        ("Student One", "0070001", "s1@example.org"),
        ("Student Twó", "0070002", "s2@example.org"),
    ]


@pytest.mark.parametrize("text", ["", "x,y\n1,2\n3,4\n", "Name,ID\n"])
def test_a_file_that_lists_no_students_is_refused(roster, text):
    with pytest.raises(FileError, match=r"class\.csv"):
        read_roster(roster(text))


def test_a_quote_that_is_never_closed_does_not_swallow_the_rows_below(roster):
    with pytest.raises(FileError, match=r"row 2 .*quotes"):
        read_roster(roster('Name,ID\n"Student One,70001\nStudent Two,70002\n'))


def test_canvas_in_and_out(student, grade, roster, tmp_path):
    home = student("home", into="homes") / "notebooks/01_sums.ipynb"
    shutil.copy(home, tmp_path / "in/onestudent_501_9001_01_sums.ipynb")
    # The id decides, although the name is another student's.
    shutil.copy(home, tmp_path / "in/threestudent_LATE_502_9002_01_sums.ipynb")
    shutil.copy(home, tmp_path / "in/visitor_777_9003_01_sums.ipynb")

    rows = grade("--roster", roster(CANVAS), "--column", "Week 1")

    assert {name: (row["status"], row["late"], row["total"]) for name, row in rows.items()} == {
        "One, Student": ("marked", "", "3"),
        "Twó, Student": ("marked", "LATE", "3"),
        "Three, Student": ("absent", "", "0"),
        "visitor": ("unmatched", "", "3"),
    }
    assert rows_of(tmp_path / "marks-canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week 1 (4711)"],
        ["Points Possible", "", "", "", "", "13"],
        ["One, Student", "501", "0070001", "s1", "A", "6"],
        ["Twó, Student", "502", "0070002", "s2", "A", "6"],
        ["Three, Student", "503", "0070003", "s3", "B", "0"],
    ]


def test_moodles_worksheet_in_and_out(student, grade, roster, tmp_path):
    student("Student One_11_assignsubmission_file")
    rows = grade("--roster", roster(WORKSHEET))
    assert rows["Student One"]["late"] == "LATE"
    assert rows_of(tmp_path / "marks-moodle.csv") == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 11", "Student One", "46.15", "-"],
        ["Participant 12", "Student Twó", "0", "-"],
    ]


def test_a_name_that_two_students_share_counts_for_neither(student, labkit, roster, tmp_path):
    student("Student One")
    student("70002")
    path = roster(PLAIN + "Student,One,0070003,s3@example.org\n")

    printed = labkit("grade", tmp_path / "in", "--roster", path, "--out", tmp_path / "marks.csv")[1]

    assert "Ambiguous (1): Student One" in printed
    assert [row[1::3] for row in rows_of(tmp_path / "marks-moodle.csv")[1:]] == [["0070002", "3"]]


def test_a_formula_in_a_name_stays_text(student, grade, roster, tmp_path):
    student("s1")
    grade("--roster", roster("Name,Username\n=1+1,s1\n"))
    for name in ("marks.csv", "marks-canvas.csv", "marks-moodle.csv"):
        assert rows_of(tmp_path / name)[-1][0] == "'=1+1"
