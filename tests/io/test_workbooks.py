"""What the cells of an xlsx file read as."""

import re
import zipfile

import pytest
import xlsxwriter

from likewise.io.read.sources import read_table
from likewise.settings import Settings

SHOWN = [
    (501, "00000", "00501"),
    (5011234, "00000\\-0000", "00501-1234"),
    (123456, "000", "123456"),
    (-5, "000", "-005"),
    (1.5, "000", "1.5"),
    (7, '"ID-"0000', "ID-0007"),
    (3125550101, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(312) 555-0101"),
    (1.5, 46, "36:00:00"),
    (0.0625, "[mm]:ss", "1:30:00"),
    (1.25, "h:mm", "30:00:00"),
    (-0.5, "[h]:mm", "-12:00:00"),
    (0.5625, "h:mm AM/PM", "13:30:00"),
    (45000.5, 22, "2023-03-15 12:00:00"),
    (45000, 14, "2023-03-15"),
    (0.15, "0%", "0.15"),
    (1234567, "# ##0", "1234567"),
    (5, '0 "hours"', "5"),
    ("2024-02-01 00:00:00", "00000", "2024-02-01 00:00:00"),
]


@pytest.mark.parametrize("has_places", [True, False])
def test_codes_and_durations_read_as_shown(tmp_path, has_places):
    top, left = (2, 27) if has_places else (0, 0)
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(top, left, ["text", "value"])
        for line, (value, code, _) in enumerate(SHOWN, top + 1):
            sheet.write(line, left, "x")
            sheet.write(line, left + 1, value, book.add_format({"num_format": code}))
    if not has_places:
        with zipfile.ZipFile(path) as old, zipfile.ZipFile(path := tmp_path / "b.xlsx", "w") as new:
            for name in old.namelist():
                new.writestr(name, re.sub(rb' r="\w+"', b"", old.read(name)))
    assert read_table(path, Settings())["value"].to_list() == [shown for *_, shown in SHOWN]


@pytest.mark.slow
@pytest.mark.parametrize("cell", ["XFD1048576", "Z1048576"])
def test_a_far_cell(run, tmp_path, cell):
    for name, value in (("a.xlsx", " "), ("b.xlsx", None)):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["text", "sea", "road"])
            sheet.write(cell, value, book.add_format({"bold": True}))
    assert run("neighbors", tmp_path / "a.xlsx").refused("row 1,048,576", "stray")
    assert read_table(tmp_path / "b.xlsx", Settings()).rows() == [("sea",), ("road",)]
