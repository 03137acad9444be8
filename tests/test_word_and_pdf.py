"""Word and PDF files as sources. The files are made here, and their texts are model-written."""

import gzip
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

import likewise
from likewise.errors import LikewiseError
from likewise.io.read.sources import read_table, read_text
from likewise.settings import Settings
from likewise.values import limits

SCAN = "q 600 0 0 780 0 0 cm /Scan Do Q "
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:v="urn:schemas-microsoft-com:vml"'
)


def at(y, *lines, size=10, x=72, step=12):
    """The commands that draw lines downwards from a height. The codes 1 to 3 stand for 图, 书 and the ligature fi."""
    return "".join(f"BT /F {size} Tf {x} {y - step * n} Td ({line}) Tj ET " for n, line in enumerate(lines))


def pdf(path, *pages, trailer=""):
    def stream(content, keys=""):
        packed = zlib.compress(content.encode("latin-1")).decode("latin-1")
        return f"<< {keys} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n{packed}\nendstream"

    kids = " ".join(f"{6 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /ToUnicode 4 0 R "
        "/Encoding << /Differences [1 /A /B /C] >> >>",
        stream("begincmap 3 beginbfchar <01> <56FE> <02> <4E66> <03> <FB01> endbfchar endcmap"),
        stream("\0", "/Subtype /Image /Width 1 /Height 1 /BitsPerComponent 8 /ColorSpace /DeviceGray"),
    ]
    for page in pages:
        resources = "<< /Font << /F 3 0 R >> /XObject << /Scan 5 0 R >> >>"
        objects += [f"<< /Type /Page /Parent 2 0 R /Resources {resources} /Contents {len(objects) + 2} 0 R >>"]
        objects += [stream(page)]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes((body + table + end).encode("latin-1"))
    return path


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def docx(path, body, **parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACES}>{xml}</w:{name}>")
    return path


def texts(source):
    return dict(read_table(str(source), Settings()).select("id", "text").rows())


def test_word_text_is_what_a_reader_sees(tmp_path):
    body = (
        f"<w:p>{run('The tide ')}<w:del><w:r><w:delText>fell</w:delText></w:r></w:del><w:ins>{run('rose')}</w:ins>"
        f'<w:r><w:footnoteReference w:id="1"/><w:br/></w:r>{run("over")}<w:r><w:softHyphen/></w:r>{run("night")}</w:p>'
        f"<w:p/><w:tbl><w:tr><w:tc>{paragraph('Port')}</w:tc><w:tc>{paragraph('Height')}</w:tc></w:tr></w:tbl>"
        f"<w:p><w:r><w:pict><v:shape><v:textbox><w:txbxContent>{paragraph('In a box')}</w:txbxContent></v:textbox>"
        "</v:shape></w:pict></w:r></w:p>"
    )
    notes = f'<w:footnote w:id="1">{paragraph("A note")}</w:footnote>'
    file = docx(tmp_path / "a.docx", body, footnotes=notes, header1=paragraph("A header"))
    assert read_text(file, None) == "The tide rose\novernight\nPort\nHeight\nIn a box\nA note"


def test_tags_in_a_document_are_words(tmp_path):
    file = docx(tmp_path / "a.docx", paragraph("Write &lt;script&gt;harbour&lt;/script&gt; there"))
    assert "harbour" in likewise.Collection(file).weights()["term"]


def test_a_sentence_runs_on_past_header_footnote_and_page_number(tmp_path):
    bodies = [
        at(700, "The ferry left the harbour before", "dawn and carried the mail to the is-")
        + at(90, "1 A note.", size=8),
        at(700, "lands, where the keeper waited for", "news from his brother who lived in"),
        at(700, "Bergen and wrote once in every year.", "He never came."),
    ]
    pages = [at(750, f"Tides, part {n} of 3") + body + at(40, f"- {n} -", x=300) for n, body in enumerate(bodies, 1)]
    assert read_text(pdf(tmp_path / "a.pdf", *pages), None) == (
        "The ferry left the harbour before dawn and carried the mail to the islands, where the keeper waited for "
        "news from his brother who lived in Bergen and wrote once in every year. He never came.\n1 A note."
    )


@pytest.mark.parametrize(("header", "rest"), [("Smith 2", ""), ("Tides", "\nTides")])
def test_a_header_on_only_one_page(tmp_path, header, rest):
    file = pdf(tmp_path / "a.pdf", at(700, "The ferry left the harbour"), at(750, header) + at(700, "before dawn."))
    assert read_text(file, None) == "The ferry left the harbour before dawn." + rest


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (at(700, "A deep-sea boat met a deep-", "sea diver."), "A deep-sea boat met a deep-sea diver."),
        (at(700, "They sailed the Franco-", "German route."), "They sailed the Franco-German route."),
        (at(700, "It ran from 1914-", "1918."), "It ran from 1914-1918."),
        (at(700, r"The \003rst \003sh"), "The first fish"),
        (at(700, r"\001\002\001\002\001", r"\002\001"), "图书图书图书图"),
        (at(700, "Tides", "The ferry left the harbour."), "Tides\nThe ferry left the harbour."),
        (at(700, "The boat left for", "Bergen at sunset.", step=24) + at(630, "It sank."),
         "The boat left for Bergen at sunset.\nIt sank."),
        (at(700, "The boat left at", "dawn and it sank.") + at(676, "Nobody was hurt", x=90) + at(664, "that day."),
         "The boat left at dawn and it sank.\nNobody was hurt that day."),
        (at(700, "The left column", "goes on in the") + at(700, "right column of", "the page.", x=320),
         "The left column goes on in the right column of the page."),
    ],
)  # fmt: skip
def test_lines_become_paragraphs(tmp_path, page, text):
    assert read_text(pdf(tmp_path / "a.pdf", page), None) == text


def test_a_repeated_page_is_no_header(tmp_path):
    lines = [f"{word} sailed past the light" for word in ("one", "two", "six", "ten", "all", "few")]
    assert read_text(pdf(tmp_path / "a.pdf", at(700, *lines), at(700, *lines)), None) == " ".join(lines * 2)


def test_scanned_pages_are_named(tmp_path, caplog):
    file = pdf(tmp_path / "a.pdf", at(700, "Typed."), SCAN, SCAN + at(20, "By a scanner"), at(700, "Also typed."), SCAN)
    assert read_text(file, None).startswith("Typed.")
    assert "a.pdf has no text that can be read on 3 of its 5 pages: 2-3, 5." in caplog.text


def test_a_pdf_that_is_damaged_inside_is_named(tmp_path, caplog):
    file = pdf(tmp_path / "a.pdf", at(700, "Tides."))
    read_text(file, None)
    assert not caplog.text
    before, end, after = file.read_bytes().rpartition(b"\nendstream")
    file.write_bytes(before[:-4] + bytes(4) + end + after)
    read_text(file, None)
    assert "a.pdf may have lost some of its text. It is damaged." in caplog.text


def test_each_unreadable_file_is_named_and_is_no_item(tmp_path, caplog):
    key = "<" + "ab" * 32 + ">"
    encryption = f"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >>"
    pdf(tmp_path / "locked.pdf", at(700, "Secret."), trailer=encryption)
    pdf(tmp_path / "scan.pdf", SCAN + at(20, "By a scanner"))
    (tmp_path / "cut.pdf").write_bytes((tmp_path / "scan.pdf").read_bytes()[:200])
    (tmp_path / "cut.docx").write_bytes(docx(tmp_path / "blank.docx", "<w:p/>").read_bytes()[:90])
    (tmp_path / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    (tmp_path / "old.rtf").write_text(r"{\rtf1 Tides}")
    (tmp_path / "none.pdf").touch()
    (tmp_path / "~$good.docx").write_bytes(b"\5owner")
    causes = {
        "locked.pdf": "is an encrypted PDF", "scan.pdf": "is a PDF with no text", "cut.pdf": "is damaged",
        "cut.docx": "is damaged", "blank.docx": "has no text", "locked.docx": "has a password",
        "old.rtf": "is in a word processor format", "none.pdf": "is empty",
    }  # fmt: skip
    with pytest.raises(LikewiseError, match="No document") as nothing:
        texts(tmp_path)
    docx(tmp_path / "good.docx", paragraph("Tides"))
    assert texts(tmp_path) == {"good.docx": "Tides"}
    assert "~$" not in caplog.text
    for name, cause in causes.items():
        assert f"{name} {cause}" in caplog.text
        assert f"{name} {cause}" in str(nothing.value)
        for read in (texts, lambda file: read_text(file, None)):
            with pytest.raises(LikewiseError, match=f"{name} {cause}"):
                read(tmp_path / name)


def test_a_file_and_each_match_of_a_pattern_is_one_item(tmp_path):
    first = pdf(tmp_path / "ann" / "essay.pdf", at(700, "Tides."))
    pdf(tmp_path / "bob" / "essay.pdf", at(700, "Ferries."))
    pdf(tmp_path / "bob" / "upload", at(700, "Gulls."))
    (tmp_path / "bob" / "notes.txt").write_text("One\nTwo")
    (tmp_path / "a.pdf.gz").write_bytes(gzip.compress(first.read_bytes()))
    assert texts(first) == {"essay.pdf": "Tides."}
    assert texts(tmp_path / "a.pdf.gz") == {"a.pdf.gz": "Tides."}
    assert texts(tmp_path / "*" / "*.pdf") == {"ann/essay.pdf": "Tides.", "bob/essay.pdf": "Ferries."}
    assert texts(tmp_path / "bob" / "*") == {"essay.pdf": "Ferries.", "notes.txt": "One\nTwo", "upload": "Gulls."}


def test_a_table_beside_its_codebook_stays_a_table(tmp_path):
    pdf(tmp_path / "codebook.pdf", at(700, "Columns."))
    (tmp_path / "boats.csv").write_text("id,text\na,ferry\nb,tug\n")
    assert texts(tmp_path) == texts(tmp_path / "*.csv") == {"a": "ferry", "b": "tug"}


def test_the_downloads_of_a_site_are_no_posts(tmp_path):
    pdf(tmp_path / "assets" / "cv.pdf", at(700, "Sailor."))
    (tmp_path / "_config.yml").write_text("title: Boats")
    (tmp_path / "post.md").write_text("Tides")
    assert texts(tmp_path) == {"post.md": "Tides"}


@pytest.mark.parametrize(
    ("name", "source"), [("a.md", "---\ntags: x\n---\nHigh *tide*"), ("a.html", "<nav>Home</nav><p>High tide</p>")]
)
def test_a_page_has_the_text_that_it_has_in_a_folder(tmp_path, name, source):
    (tmp_path / name).write_text(source)
    assert read_text(tmp_path / name, None) == texts(tmp_path)[name] == "High tide"


def test_decompression_bombs_are_refused(tmp_path):
    filling = " " * (limits.FREELY_UNPACKED_BYTES + 1)
    for file in (pdf(tmp_path / "a.pdf", filling), docx(tmp_path / "a.docx", filling)):
        with pytest.raises(LikewiseError, match="past the limit on decompressed size"):
            read_text(file, None)


@pytest.mark.parametrize(
    ("limit", "names"),
    [
        ("PDF_PAGES", ["a.pdf"]),
        ("DOCX_TAGS", ["a.docx"]),
        ("ITEM_CHARACTERS", ["a.pdf", "a.docx"]),
        ("DOCUMENT_BYTES", ["a.pdf", "a.docx"]),
    ],
)
def test_limits(tmp_path, monkeypatch, limit, names):
    pdf(tmp_path / "a.pdf", at(700, "Tides."), at(700, "Gulls."))
    docx(tmp_path / "a.docx", paragraph("Tides"))
    monkeypatch.setattr(limits, limit, 1)
    for name in names:
        with pytest.raises(LikewiseError, match=f"{name} is past the limit of"):
            read_text(tmp_path / name, None)


def test_threads_may_read_pdfs_at_once(tmp_path):
    files = [pdf(tmp_path / f"{n}.pdf", at(700, f"Boat {n} sank.")) for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read_text, files, [None] * 40)) == [f"Boat {n} sank." for n in range(40)]
