"""Word and PDF files as sources. The files are made here, and their texts are model-written."""

import gzip
import re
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
    ' xmlns:m="urn:math" xmlns:mc="urn:compatibility" xmlns:r="urn:relationships"'
)
ENCRYPTION = f"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'ab' * 32}> >>"


def at(y, *lines, size=10, x=72, step=12):
    """The commands that draw lines downwards from a height. The codes 1 to 3 stand for 图, 书 and the ligature fi."""
    return "".join(f"BT /F {size} Tf {x} {y - step * n} Td ({line}) Tj ET " for n, line in enumerate(lines))


def pdf(path, *pages, trailer="", catalog="", annotations="", times=1):
    def stream(content, keys=""):
        for _ in range(times):
            content = zlib.compress(content.encode("latin-1")).decode("latin-1")
        return f"<< {keys} /Filter [{'/FlateDecode ' * times}] /Length {len(content)} >>\nstream\n{content}\nendstream"

    kids = " ".join(f"{6 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /ToUnicode 4 0 R "
        "/Encoding << /Differences [1 /A /B /C] >> >>",
        stream("begincmap 3 beginbfchar <01> <56FE> <02> <4E66> <03> <FB01> endbfchar endcmap"),
        stream("\0", "/Subtype /Image /Width 1 /Height 1 /BitsPerComponent 8 /ColorSpace /DeviceGray"),
    ]
    for page in pages:
        resources = f"<< /Font << /F 3 0 R >> /XObject << /Scan 5 0 R >> >> /Annots [{annotations}]"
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
    pdf(tmp_path / "locked.pdf", at(700, "Secret."), trailer=ENCRYPTION)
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


def hidden(text, format="<w:vanish/>"):
    return f"<w:r><w:rPr>{format}</w:rPr><w:t>{text}</w:t></w:r>"


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        (f'<w:fldSimple w:instr="MERGEFIELD Name">{run("Anna")}</w:fldSimple>', "Dear Anna!"),
        (f"<w:r><w:ruby><w:rt>{run('とうきょう')}</w:rt><w:rubyBase>{run('東京')}</w:rubyBase></w:ruby></w:r>",
         "Dear 東京!"),
        (f"<w:dir>{run('An')}<w:bdo>{run('na')}</w:bdo></w:dir>", "Dear Anna!"),
        (f"<w:notYetInvented>{run('Anna')}</w:notYetInvented>", "Dear Anna!"),
        (f"{run('Anna')}<w:r><w:cr/></w:r>{run('Berg')}<w:r><w:ptab/></w:r>{run('Oslo')}", "Dear Anna\nBerg\tOslo!"),
        (f"<w:r><w:instrText>REF a</w:instrText></w:r><w:moveFrom>{run('Bo')}</w:moveFrom>{run('Anna')}", "Dear Anna!"),
        ('<w:r><w:sym w:font="Symbol" w:char="F062"/></w:r>', "Dear β!"),
        ("<m:oMath><m:f><m:num><m:t>x</m:t></m:num><m:den><m:t>y</m:t></m:den></m:f></m:oMath>", "Dear x y !"),
        ('<w:r><w:fldChar><w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Sir"/>'
         '<w:listEntry w:val="Madam"/></w:ddList></w:ffData></w:fldChar></w:r>', "Dear Madam!"),
        (f"<w:r><mc:AlternateContent><mc:Choice><w:txbxContent>{paragraph('Box')}</w:txbxContent></mc:Choice>"
         f"<mc:Fallback><w:txbxContent>{paragraph('Box')}</w:txbxContent></mc:Fallback></mc:AlternateContent></w:r>",
         "Dear !\nBox"),
        (hidden("secret") + hidden("Anna", '<w:vanish w:val="0"/>'), "Dear Anna!"),
        (hidden("secret", '<w:rStyle w:val="Heir"/>') + hidden("Anna", '<w:rStyle w:val="Shown"/>'), "Dear Anna!"),
    ],
)  # fmt: skip
def test_word_text_in_any_element(tmp_path, caplog, inner, text):
    styles = (
        '<w:style w:styleId="Heir"><w:basedOn w:val="Key"/></w:style>'
        '<w:style w:styleId="Key"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Shown"><w:basedOn w:val="Key"/><w:rPr><w:vanish w:val="false"/></w:rPr></w:style>'
    )
    answer = f'<w:p><w:pPr><w:pStyle w:val="Key"/></w:pPr>{run("The answer")}</w:p>'
    file = docx(tmp_path / "a.docx", f"<w:p>{run('Dear ')}{inner}{run('!')}</w:p>{answer}", styles=styles)
    assert re.sub(" +", " ", read_text(file, None)) == text
    assert not caplog.text


def with_inserted(path, name, content, times=1):
    docx(path, paragraph("Before") + '<w:altChunk r:id="a"/>' * times + paragraph("After"))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
        link = f'<Relationships><Relationship Id="a" Type="aFChunk" Target="../{name}"/></Relationships>'
        archive.writestr("word/_rels/document.xml.rels", link)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<html><style>p {}</style><p>Caf&eacute;\n<b>tides</b></p></html>"),
        ("a.txt", "Café tides"),
        ("a.mht", "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
         "<p>Caf=C3=A9 tides</p>"),
        ("a.docx", None),
    ],
)  # fmt: skip
def test_a_file_inserted_in_a_word_file_is_read(tmp_path, name, content):
    content = content or docx(tmp_path / "inner.docx", paragraph("Café tides")).read_bytes()
    assert read_text(with_inserted(tmp_path / "a.docx", name, content), None) == "Before\nCafé tides\nAfter"


def test_a_diagram_is_read(tmp_path):
    file = docx(
        tmp_path / "a.docx", '<w:p><w:r><v:relIds r:dm="a"/></w:r></w:p>', data=f"<v:t>{paragraph('Plan')}</v:t>"
    )
    with zipfile.ZipFile(file, "a") as archive:
        link = '<Relationships><Relationship Id="a" Type="diagramData" Target="data.xml"/></Relationships>'
        archive.writestr("word/_rels/document.xml.rels", link)
    assert read_text(file, None) == "Plan"


def test_word_content_that_is_not_read_is_named(tmp_path, caplog):
    assert read_text(with_inserted(tmp_path / "a.docx", "a.rtf", r"{\rtf1 Tides}"), None) == "Before\nAfter"
    assert "a.docx has text that is not read, in 1 inserted file." in caplog.text
    read_text(docx(tmp_path / "b.docx", f"<w:p>{run('Tides')}<w:r><v:chart/><v:OLEObject/></w:r></w:p>"), None)
    assert "b.docx has text that is not read, in 1 chart, 1 embedded object." in caplog.text


def test_word_content_counts_each_time_that_it_is_used(tmp_path):
    references = "<w:p>" + '<w:r><w:footnoteReference w:id="1"/></w:r>' * 8000 + "</w:p>"
    notes = f'<w:footnote w:id="1">{paragraph("tide " * 20_000)}</w:footnote>'
    for file in (
        docx(tmp_path / "a.docx", references, footnotes=notes),
        with_inserted(tmp_path / "b.docx", "a.txt", "tide " * 200_000, times=8000),
    ):
        with pytest.raises(LikewiseError, match="past the limit on decompressed size"):
            read_text(file, None)


def test_xml_entities_are_not_expanded(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        xml = f"<w:document {NAMESPACES}><w:body>{paragraph('&b;')}</w:body></w:document>"
        archive.writestr("word/document.xml", '<!DOCTYPE a [<!ENTITY b "tide">]>' + xml)
    with pytest.raises(LikewiseError, match="is damaged"):
        read_text(tmp_path / "a.docx", None)


GOODS = ["Rope", "Tar", "Sails", "Oars", "Nets", "Flags"]


@pytest.mark.parametrize("y", [750, 712])
@pytest.mark.parametrize(
    ("tops", "body"),
    [
        ([f"Invoice {1001 + n}" for n in range(6)], "{} for the boat."),
        ([f"Invoice {1001 + n}" for n in range(6)], "delivery of {}"),
        ([f"Question {1 + n}" for n in range(6)], "What is the price of {}?"),
        (["Acme Ltd", "Acme Ltd", "Bolt", "Cask", "Dory", "Eel"], "{} for the boat."),
    ],
)
def test_the_first_line_of_each_page_is_content(tmp_path, y, tops, body):
    lines = [(top, body.format(good)) for top, good in zip(tops, GOODS, strict=True)]
    pages = [at(y, top) + at(700, line) + at(40, f"Page {n}") for n, (top, line) in enumerate(lines, 1)]
    assert read_text(pdf(tmp_path / "a.pdf", *pages), None).split() == " ".join(map(" ".join, lines)).split()


@pytest.mark.parametrize("step", [12, 20, 36])
def test_the_first_row_of_a_table_is_content(tmp_path, step):
    tables = [["Item Price", *(f"{good}{n} {n}0" for n in range(8))] for good in GOODS]
    pages = [at(770, "Harbour stores") + at(710, *rows, step=step) for rows in tables]
    assert read_text(pdf(tmp_path / "a.pdf", *pages), None).split() == " ".join(map(" ".join, tables)).split()


def test_a_number_that_is_not_the_page_number_stays(tmp_path):
    assert read_text(pdf(tmp_path / "a.pdf", at(700, "The total is:") + at(90, "450")), None).endswith("450")


def test_what_is_filled_into_a_pdf_follows_its_label(tmp_path):
    def field(y, keys):
        return f"<< /Type /Annot /Subtype /Widget /T (f{y}) /Rect [150 {y - 4} 300 {y + 12}] {keys} >>"

    annotations = [
        field(670, "/FT /Ch /Ff 131072 /V (no) /Opt [[(se) (Sweden)] [(no) (Norway)]]"),
        field(700, "/FT /Tx /V (Anna Berg)"),
        field(640, "/FT /Btn /V /Yes /AS /Yes /AP << /N << /Yes 4 0 R >> >>"),
        field(610, "/FT /Tx /V (hidden) /F 2"),
        field(600, "/FT /Tx /V (password) /Ff 8192"),
        "<< /Type /Annot /Subtype /FreeText /Rect [150 576 300 592] /Contents (Call first) >>",
    ]
    labels = at(700, "Name:", "Country:", "Member:", "Code:", "Remarks:", step=30)
    file = pdf(tmp_path / "a.pdf", labels, catalog="/AcroForm << /Fields [] >>", annotations=" ".join(annotations))
    expected = "Name: Anna Berg Country: Norway Member: Yes Code: Remarks: Call first"
    assert read_text(file, None).split() == expected.split()


def test_words_in_a_font_that_cannot_be_read_are_named(tmp_path, caplog):
    read_text(pdf(tmp_path / "a.pdf", at(700, "The ferry left the harbour.", r"\005\006\007\005" * 3)), None)
    assert "a.pdf has words in a font that cannot be read on 1 page: 1." in caplog.text


def test_a_pdf_with_no_pages_is_not_blamed_on_the_file_before(tmp_path):
    with pytest.raises(LikewiseError, match="encrypted"):
        read_text(pdf(tmp_path / "a.pdf", at(700, "Secret."), trailer=ENCRYPTION), None)
    with pytest.raises(LikewiseError, match="is a PDF with no pages"):
        read_text(pdf(tmp_path / "b.pdf"), None)


@pytest.mark.slow
def test_a_pdf_that_is_compressed_twice_is_refused_and_the_next_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PDF_BYTES", 10_000_000)
    pdf(tmp_path / "a.pdf", " " * 100_000_000, times=2)
    pdf(tmp_path / "b.pdf", at(700, "Tides."), times=2)
    with pytest.raises(LikewiseError, match="takes more than 10 MB of memory"):
        read_text(tmp_path / "a.pdf", None)
    assert read_text(tmp_path / "b.pdf", None) == "Tides."


def test_a_pdf_that_takes_too_long_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "pdf_allowance", lambda size: (10**9, 0))
    with pytest.raises(LikewiseError, match="takes more than 0 seconds"):
        read_text(pdf(tmp_path / "a.pdf", *[at(700, "Tides.") * 200] * 100), None)
