"""Files and options that could be misread in silence, or expand without bound."""

import struct
import zipfile

import openpyxl
import polars as pl
import pytest
import xlsxwriter

import likewise
from likewise.errors import LikewiseError
from likewise.io.read.sources import read_table, read_text
from likewise.settings import Settings


def table(source, **options):
    return read_table(str(source), Settings.of(options))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("suffix", "name", "text"),
    [
        (".nbib", "PubMed", "PMID- 1\nTI  - Tides\nAU  - Berg A\n"),
        (".xml", "XML", '<?xml version="1.0"?>\n<a>\n<b>Tides</b>\n</a>\n'),
    ],
)
def test_records_of_many_lines_are_refused_by_name(write, suffix, name, text):
    for file in (write(f"a{suffix}", "\n% A comment\n" + text), write("a.txt", text), write("export", text)):
        with pytest.raises(LikewiseError, match=f"is in the {name} format.* as CSV"):
            table(file)
    assert read_text(write(f"b{suffix}", text), None) == text
    assert table(write("a.txt", text), delimiter="none").height > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "note",
    [
        [["Fill in the next sheet, one customer a row."]],
        [["Customer list"], [], ["Do not sort the next sheet."], ["Send it back by Friday."]],
        [[None, "Bitte das nächste Blatt ausfüllen."], [None, "Danke!"]],
        [["请填写下一张表"]],
    ],
)
def test_a_sheet_of_instructions_is_passed_over(tmp_path, note):
    file = workbook(tmp_path / "a.xlsx", Sheet1=note, Sheet2=[["name"], ["Acme"], ["Bolt"]])
    assert table(file)["name"].to_list() == ["Acme", "Bolt"]


def test_a_sheet_of_texts_is_no_instruction(tmp_path):
    texts = ["The boat was late.", "The crew was kind."]
    file = workbook(tmp_path / "a.xlsx", A=[["review"], *zip(texts)], B=[["code", "port"], ["o", "Oslo"]])
    assert table(file)["review"].to_list() == texts
    file = workbook(tmp_path / "b.xlsx", A=[["See the next sheet."]], B=zip(texts))
    assert table(file)["text"].to_list() == texts


@pytest.mark.parametrize(
    ("name", "source", "title"),
    [
        ("a.md", "## High *tides*\n\nWords\n\n## More", "High tides"),
        ("a.md", "<!-- a note -->\n\n### Tides & more\n\nWords", "Tides & more"),
        ("a.md", "Tides\n---\n\nWords", "Tides"),
        ("a.md", "## A series\n\n# Tides\n\nWords", "Tides"),
        ("a.md", "Words\n\n## Details", None),
        ("a.html", "<body><h2>Tides</h2><p>Words</p></body>", "Tides"),
    ],
)
def test_a_heading_that_opens_a_page_is_its_title(write, name, source, title):
    assert table(write(f"pages/{name}", source).parent)["title"].to_list() == [title]


def test_two_sheets_of_one_workbook_are_matched(tmp_path, run):
    file = workbook(
        tmp_path / "a.xlsx",
        Master=[["id", "name"], ["m1", "Acme Ltd"], ["m2", "Bolt Works"]],
        Invoices=[["id", "name"], ["i1", "BOLT works"]],
    )
    for sheets in ("Invoices=Master", "2=1"):
        assert likewise.match(file, file, sheet=sheets, min_score=0.5)["id", "other_id"].rows() == [("i1", "m2")]
    assert run("match", file, file, "--sheet", "Invoices", "--sheet", "Master").refused("--sheet LEFT=RIGHT")


@pytest.mark.parametrize(
    "arguments",
    [
        ("neighbors", "a.csv", "-k", "1", "--k", "2"),
        ("search", "a.csv", "tides", "--where", "a > 1", "--where=b > 1"),
        ("index", "create", "a.csv", "-o", "a", "--output", "b"),
        ("serve", "a.csv", "--token", "a", "--token", "b"),
    ],
)
def test_an_option_of_one_value_is_given_once(run, arguments):
    assert run(*arguments).refused("takes one value, but is given 2 times")


def test_lists_and_switches_may_repeat(run, write):
    file = write("a.csv", "id,a,b\n1,sea,tide\n2,sea,boat\n")
    assert run("neighbors", file, "--text", "a", "--text", "b", "--why", "--why").status == 0


def test_one_long_text_in_many_cells_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["tide " * 6000] * 8000)
    long = pl.repeat("tide " * 6000, 8000, eager=True).alias("text")
    long.to_frame().write_parquet(tmp_path / "a.parquet", statistics=False)
    for name in ("a.xlsx", "a.parquet"):
        with pytest.raises(LikewiseError, match="past the limit on decompressed size"):
            table(tmp_path / name)


@pytest.mark.parametrize(("rows", "columns", "spaces"), [(10**6, 1000, 1), (1, 1, 10**10)])
def test_the_repeats_of_ods_are_counted(tmp_path, rows, columns, spaces):
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f'<table:table><table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
            f'table:number-columns-repeated="{columns}" office:value-type="string"><text:s text:c="{spaces}"/>'
            "</table:table-cell></table:table-row></table:table>",
        )
    with pytest.raises(LikewiseError, match="past the limit on decompressed size"):
        table(tmp_path / "a.ods")


def test_a_workbook_that_understates_its_size_is_refused(tmp_path):
    file = workbook(tmp_path / "a.xlsx", A=[["name"], ["Acme"]])
    content = bytearray(file.read_bytes())
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 10)  # the first part's size
    file.write_bytes(content)
    with pytest.raises(LikewiseError, match="cannot be read"):
        table(file)


def test_a_link_that_is_used_often_is_listed_once(write):
    page = write("pages/a.md", "[a] " * 1000 + "\n\n[a]: /tides")
    assert table(page.parent)["code_and_links"].to_list() == ["/tides"]
