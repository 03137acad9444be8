"""No row is lost to a header that is not there, and no table to a note beside it."""

import pytest
import xlsxwriter

from likewise.io.read.sources import read_table
from likewise.settings import Settings


@pytest.mark.parametrize(
    "lines",
    [
        ["1,Acme Ltd,London", "2,Bolt plc,Leeds"],
        ["0,Acme Ltd,1", "1,Bolt plc,7"],
        ["Alien,1979", "Jaws,1975"],
        ["A-001,Acme Ltd", "A-002,Bolt plc"],
        ["Ann,ann@example.com", "Bob,bob@example.org"],
        ["Acme,2024-01-05,$5.50", "Bolt,2024-02-01,$12"],
        ["spam,win a prize", "ham,see you soon", "spam,free money"],
        ["1,2,4.5", "1,7,3"],
        ["SKU-1", "SKU-2"],
    ],
)
def test_a_first_row_like_the_rest_is_data(write, lines, caplog):
    frame = read_table(write("a.csv", "\n".join(lines)), Settings())
    assert frame.rows() == [tuple(line.split(",")) for line in lines]
    assert "no header" in caplog.text


@pytest.mark.parametrize(
    "lines",
    [
        ["country,2019,2020", "France,1950,2011", "Peru,1999,1870"],
        ["country,1990,2005", "France,1.5,2", "Peru,3,4"],
        ["country,2020", "France,15", "Peru,3"],
        ["0,1,2", "5,6,7", "1,Acme,3"],
        ["0,1", "5,6", "7,8"],
        ["0", "5", "7"],
        ["firm,1,2,3", "Acme,4,4,5"],
        ["firm,Q1,Q2", "Acme,4,5"],
        ["place,2020-01-01,2020-01-02", "Peru,4,5"],
        ["firm,city", "Acme,London", "firm,city"],
    ],
)
def test_names_may_be_numbers(write, lines):
    assert read_table(write("a.csv", "\n".join(lines)), Settings()).columns == lines[0].split(",")


def test_a_sheet_with_no_header(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [1, "Acme Ltd", "London"])
        sheet.write_row(1, 0, [2, "Bolt plc", "Leeds"])
    assert read_table(tmp_path / "a.xlsx", Settings())["column_2"].to_list() == ["Acme Ltd", "Bolt plc"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a.csv", "notes.txt"], ["row"]),
        (["a.csv", "licenses.csv", "how.md", ".ipynb_checkpoints/a.csv"], ["row", "row"]),
        (["a.txt", "b.txt", "list.csv"], ["page", "page"]),
        (["a.txt", "package.json"], ["page"]),
        (["notes.txt"], ["page"]),
    ],
)
def test_a_folder_is_its_tables_or_its_documents(write, tmp_path, names, expected):
    for name in names:
        write(name, "text\nrow\n" if name.endswith(".csv") else "page")
    assert read_table(tmp_path, Settings())["text"].to_list() == expected


def test_a_log_is_one_item_a_line(write):
    lines = ["2024-01-01 10:00:00,123 the server has started", "2024-01-01 10:00:05,007 a client has gone away"]
    assert read_table(write("a.log", "\n".join(lines)), Settings())["text"].to_list() == lines
