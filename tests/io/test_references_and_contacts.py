from pathlib import Path

import pytest

from likewise.io.read.sources import read_table
from likewise.settings import Settings

SAMPLES = Path(__file__).with_name("samples")  # written by a model; the people and papers are made up


def rows(source):
    return [{name: cell for name, cell in row.items() if cell} for row in read_table(source, Settings()).to_dicts()]


def test_ris_loses_no_field(write):
    text = (
        "1.\nTY  - JOUR\nT1  - Tides\nand sand\nA1  - Berg, A.\nA1  - Li, B.\nY1  - 2019/05//\nJO  - J. Sea\n"
        "JF  - Journal of the Sea\nSP  - 1\nEP  - 9\nSN  - 1\nSN  - 2\nKW  - a\nb\nZ9  - 4\nID  - 7\nER  -"
    )
    assert rows(write("a.ris", text)) == [
        {
            "key": "7", "title": "Tides and sand", "authors": "Berg, A.; Li, B.", "year": "2019", "date": "2019/05",
            "journal": "Journal of the Sea", "journal_2": "J. Sea", "pages": "1-9", "type": "JOUR", "issn": "1; 2",
            "keywords": "a; b", "Z9": "4",
        }
    ]  # fmt: skip


def test_bibtex_becomes_plain_text_and_keys_may_repeat(write):
    text = r"""
        @string{sea = "Journal of the Sea"}
        @article{a, author = {M{\"u}ller, J. and {Sand and Sons}}, journal = sea, pages = {1--9}}
        @Book{a, Title = {{Salt} & 50% of $x^2$ \emph{marsh} \odd}, note = {b}, note = {c}, url = {a.test/~b%20}}
    """
    assert rows(write("a.bib", text)) == [
        {"key": "a", "authors": "Müller, J.; Sand and Sons",
         "journal": "Journal of the Sea", "pages": "1-9", "type": "article"},
        {"key": "a", "title": r"Salt & 50% of $x^2$ marsh \odd", "type": "book", "note": "b; c", "url": "a.test/~b%20"},
    ]  # fmt: skip


def test_vcard_versions(caplog):
    found = rows(SAMPLES / "contacts.vcf")
    assert found[0]["address"] == "12 Mill Lane, Leeds, LS1 4AB, UK"
    assert found[2] == {
        "name": "Jörg Müller",
        "phone": "+49 30 5550 1234",
        "phone_2": "+49 30 5550 9000",
        "labels": "phone: cell; phone_2: work",
    }
    assert (found[3]["phone"], found[3]["company"]) == ("+49-30-5550-1234", "Hafen GmbH, Sales")
    assert "Left out 1 attachment" in caplog.text


@pytest.mark.parametrize("name", ["refs.ris", "contacts.vcf"])
def test_the_content_tells_the_format(write, name):
    text = (SAMPLES / name).read_text(encoding="utf-8").replace("\n", " \r\n").replace("TI  -", "TI –") + "  "
    assert rows(write("export.txt", text.encode("utf-16"))) == rows(SAMPLES / name)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "pairs"), [("refs.ris", ["01", "45"]), ("contacts.vcf", ["01", "23"])])
def test_duplicates_need_no_options(run, name, pairs):
    assert sorted(row["id"] + row["other_id"] for row in run("duplicates", SAMPLES / name).rows) == pairs


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.ris", "TY  - JOUR\nER  - \nTY  - JOUR\nTI  - Tides\n", "at line 3"),
        ("a.ris", "TY  - JOUR\nTI  - Tides\nTY  - JOUR\nER  - \n", "has no end"),
        ("a.ris", "TI  - Tides\nER  - \n", "outside a reference"),
        ("a.ris", "", "no RIS references"),
        ("a.bib", "@misc{a, title={x}}\n@misc{b, title={y}\n@misc{c, title={z}}", "at line 2"),
        ("a.bib", "Some notes", "no BibTeX entries"),
        ("a.vcf", "BEGIN:VCARD\nFN:Anna\nEND:VCARD\nBEGIN:VCARD\nFN:Bo\n", "Contact 2"),
        ("a.vcf", "BEGIN:VCARD\nFN:Anna\nBEGIN:VCARD\nFN:Bo\nEND:VCARD\n", "Contact 1"),
        ("a.vcf", "BEGIN:VCARD\nno colon\nEND:VCARD\n", "broken"),
        ("a.vcf", "FN:Anna\n", "BEGIN:VCARD"),
        ("a.vcf", "", "no contacts"),
    ],
)
def test_a_broken_file_is_named(run, write, name, text, words):
    assert run("duplicates", write(name, text)).refused(name, words)
