"""`--unique` on a workbook: all that refers to rows moves with them, or is named in a notice."""

import openpyxl
import pytest
import xlsxwriter

from likewise.io.write.row_shift import RowShift

WORDS = ["sea", "sea", "road", "road", "opera", "storm"]
DISTINCT = list(dict.fromkeys(WORDS))


@pytest.fixture
def unique(run, tmp_path):
    def cleaned(path, *options):
        ran = run(
            "duplicates", path, "--text", "text", "--unique", "--min-score", 0.9, *options, "-o", tmp_path / "b.xlsx"
        )
        assert ran.status == 0
        return openpyxl.load_workbook(tmp_path / "b.xlsx"), ran.err

    return cleaned


def workbook(path, words, decorate):
    """`decorate` gets the book, the sheet, the number of its last row, and that of the row with 'opera'."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Ann's list")
        sheet.write_column("A1", ["text", *words])
        sheet.write_column("B1", ["size", *map(len, words)])
        decorate(book, sheet, len(words) + 1, words.index("opera") + 2)
    return path


def references(book, sheet, last, opera):
    own, red = "'Ann''s list'!", {"format": book.add_format({"font_color": "red"})}
    sheet.data_validation(f"B2:B{last}", {"validate": "custom", "value": f"=COUNTIF($B$2:$B${last},B2)<9"})
    sheet.data_validation(f"A{opera}", {"validate": "list", "source": ["opera", "A6"]})
    sheet.conditional_format(f"A2:B{last}", {"type": "formula", "criteria": f'=AND($A2<>"B7",$B2>$B${opera})'} | red)
    sheet.conditional_format(f"B{opera}:B1048576", {"type": "formula", "criteria": f"=B{opera}>B{opera + 1}"} | red)
    book.define_name("sizes", f"={own}$B$2:$B${last}")
    book.define_name("notes", "=Notes!$A$1:$A$9")
    book.define_name(f"{own[:-1].replace(chr(39) * 2, chr(39))}!best", f"={own}$A${opera}")
    sheet.write_comment(f"A{opera}", "Long")
    sheet.autofilter(f"A1:B{last}")
    sheet.print_area(f"A1:B{last}")
    sheet.set_h_pagebreaks([opera])
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": f"={own}$B$2:$B${last}"})
    sheet.insert_chart(f"A{last + 2}", chart)
    notes = book.add_worksheet("Notes")
    notes.write_url("A7", f"internal:{own}A{opera}", string="Go")
    notes.data_validation("B7", {"validate": "list", "source": f"={own}$A$2:$A${last}"})
    notes.conditional_format("A1:A9", {"type": "formula", "criteria": "=$A$7>1"} | red)


def seen(book):
    return [{name: own.value for name, own in book.defined_names.items()}] + [
        (
            [
                (cell.value, cell.comment and cell.comment.text, cell.hyperlink and cell.hyperlink.location)
                for row in sheet
                for cell in row
            ],
            [(str(rule.sqref), rule.formula1) for rule in sheet.data_validations.dataValidation],
            [(str(each.sqref), rule.formula) for each in sheet.conditional_formatting for rule in each.rules],
            {name: own.value for name, own in sheet.defined_names.items()},
            (sheet.auto_filter.ref, sheet.print_area, [each.id for each in sheet.row_breaks.brk]),
            [(chart.series[0].val.numRef.f, chart.anchor._from.row) for chart in sheet._charts],
        )
        for sheet in book
    ]


@pytest.mark.parametrize("keep", ["first", "last"])
def test_the_copy_is_as_if_the_rows_had_never_been_there(keep, unique, tmp_path):
    book, notices = unique(workbook(tmp_path / "a.xlsx", WORDS, references), "--keep", keep)
    assert seen(book) == seen(openpyxl.load_workbook(workbook(tmp_path / "c.xlsx", DISTINCT, references)))
    assert "Replaced" not in notices
    assert "lacks" not in notices


def test_a_merged_cell_keeps_its_value(unique, tmp_path):
    def merge(book, sheet, last, opera):
        sheet.write("C1", "region")
        sheet.merge_range("C3:C6", "North")

    sheet = unique(workbook(tmp_path / "a.xlsx", WORDS, merge), "--keep", "first")[0].active
    assert (str(sheet.merged_cells), sheet["C3"].value) == ("C3:C4", "North")


def test_what_cannot_move_is_named(unique, tmp_path):
    def decorate(book, sheet, last, opera):
        book.define_name("second", "='Ann''s list'!$A$3")
        sheet.add_sparkline("D2", {"range": "B2:B7"})
        sheet.insert_textbox("E5", "Checked")
        sheet.data_validation("B3", {"validate": "integer", "criteria": ">", "value": 0})
        book.add_worksheet().write_formula("A1", "=SUM('Ann''s list'!B2:B7)", value=24)

    book, notices = unique(workbook(tmp_path / "a.xlsx", WORDS, decorate), "--keep", "first")
    assert book.defined_names["second"].value == "'Ann''s list'!#REF!"
    assert not book.active.data_validations.dataValidation
    assert book.worksheets[1]["A1"].value == 24
    for words in ("1 formula with", "1 reference to dropped rows", "shapes and text boxes; sparklines"):
        assert words in notices


def test_a_formula_with_no_saved_result_stays(unique, tmp_path):
    book = openpyxl.Workbook()
    for line, word in enumerate(["text", *WORDS], 1):
        book.active.append([word, f"=LEN(A{line})+COUNTA(A$2:A$7)" if line > 1 else "size"])
    book.save(tmp_path / "a.xlsx")
    sheet = unique(tmp_path / "a.xlsx")[0].active
    assert [cell.value for cell in sheet["B"][1:]] == [f"=LEN(A{line})+COUNTA(A$2:A$5)" for line in range(2, 6)]


@pytest.mark.parametrize(
    ("formula", "origin", "moved"),
    [
        ("SUM(A2:B9,$5:$7,C:C)+data!$A$4", None, "SUM(A2:B7,$4:$5,C:C)+data!$A$3"),
        ("A3+Data!A6:B6", None, "#REF!+Data!#REF!"),
        ("LOG10(Other!A9:B9)&\"A9\"&'A9 b'!A9&[1]Data!A9&T9[A9]&my_A9&1E9", None, None),
        ("A3=A2", (3, 4), "A3=A2"),
        ("A5=A6", (5, 5), "A4=A5"),
    ],
)
def test_references_in_formulas(formula, origin, moved):
    assert RowShift("Data", [3, 6]).formula(formula, "Data", origin) == (moved or formula)
