import csv
import io

import pytest

from labkit.teaching.grading._manual import ManualSheet
from labkit.teaching.grading._marks import Item, Mark, Result
from labkit.teaching.grading._submissions import Submission
from labkit.teaching.grading._tables import marks_table


def table(name, delimiter=","):
    return marks_table([Result(Submission("a.zip", name), [Mark(Item("01", "f", 0.5), "passed")])], delimiter)


def cells(content, delimiter):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=delimiter))[1]


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-A1", "@A1", "\t=A1", "\r=A1", "007", "3/4", "1e5", "1" * 16]
)
def test_what_a_spreadsheet_would_work_out_or_change_stays_text(name):
    assert cells(table(name), ",")[0].startswith("'")


@pytest.mark.parametrize("name", ['O\'Neil, "Zoë" 李', "Anne-Marie", "20301234"])
def test_other_names_come_back_as_they_were(name):
    content = table(name)
    assert cells(content, ",")[0] == name
    assert content.startswith(b"\xef\xbb\xbfname,") and content.count(b"\r\n") == 2


def test_with_semicolons_numbers_have_a_decimal_comma():
    assert cells(table("a", ";"), ";")[2:4] == ["0,5", "0,5"]
    assert not any(cell.startswith("=") for cell in cells(table("a;=1+1"), ";"))


def test_typed_marks_keep_every_column_of_a_wide_sheet(tmp_path):
    path = tmp_path / "marks-manual.csv"
    empty = "," * 16_000  # as many as Excel has
    path.write_text(f"name,item,points,note,note{empty}\nStudent One,total,3,first,second{empty}last\n")
    (row,) = ManualSheet(path)._rows.values()
    assert [cell for cell in row.values() if cell] == ["Student One", "total", "3", "first", "second", "last"]
