"""Sections and snippets in `search`. The texts are model-written."""

import importlib.util
import sys
from pathlib import Path

import httpx
import pytest

import likewise
from likewise.api.search import marker_of
from likewise.cli.terminal import print_table
from likewise.store.container import transaction

_spec = importlib.util.spec_from_file_location("made", Path(__file__).parents[1] / "io" / "test_word_and_pdf.py")
_spec.loader.exec_module(made := importlib.util.module_from_spec(_spec))

FILLER = "The weather stayed mild through the whole week. " * 20
GUIDE = f"# Guide\n\n## Tides\n\n{FILLER}The moon pulls the oceans. {FILLER}\n\n## Knots\n\nA bowline holds a sail.\n"


@pytest.fixture
def folder(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "guide.md").write_text(GUIDE)
    (docs / "page.html").write_text(
        "<h1>Birds</h1><p>Use &lt;b&gt;x&lt;/b&gt;.</p><h2>Gulls &amp; terns</h2><p>Herring."
    )
    (docs / "note.txt").write_text("A moon of cheese.")
    return docs


def places(items, query, **options):
    return items.search(query, **options).select("id", "heading", "page", "snippet").rows()


def test_each_document_has_its_best_place(folder):
    items = likewise.Collection(folder)
    assert places(items, "bowlines") == [("guide.md", "Knots", None, "A bowline holds a sail.")]
    assert places(items, "herring") == [("page.html", "Gulls & terns", None, "Herring.")]
    assert places(items, "cheese") == [("note.txt", None, None, "A moon of cheese.")]
    ((_, heading, _, snippet),) = places(items, "ocaens")
    assert heading == "Tides" and "pulls the oceans" in snippet and len(snippet) <= 300


@pytest.mark.parametrize("k", [1, 2, None])
def test_a_document_has_the_score_of_its_best_section(folder, k):
    (folder / "many.md").write_text("## Moon\n\nmoon sail\n\n" * 40)
    items, queries = likewise.Collection(folder), ["moon sail", "zzzzzz", '"the moon"', "herring moon"]
    every = items.search(queries=queries, sections=True, k=None)
    best = every.unique(["query_id", "id"], keep="first", maintain_order=True).group_by("query_id", maintain_order=True)
    found = items.search(queries=queries, k=k, why=True)
    assert found.drop("rank", "why").equals(best.head(k or 99).drop("rank"))
    assert [sum(part["share"] for part in why) for why in found["why"]] == pytest.approx(found["score"].to_list())


def test_conditions_hold_for_the_whole_document(folder):
    items = likewise.Collection(folder)
    assert items.search("moon -bowline")["id"].to_list() == ["note.txt"]
    assert items.search("moon -bowline", sections=True)["id"].to_list() == ["note.txt", "guide.md"]
    assert items.search('"the moon" "a sail"')["id"].to_list() == ["guide.md"]
    assert items.search("sail herring", where="title = 'Guide'")["heading"].to_list() == ["Knots"]


def test_one_markdown_file_is_a_document(folder):
    assert places(likewise.Collection(folder / "guide.md"), "sail")[0][:2] == ("guide.md", "Knots")


def test_word_headings_in_any_language(tmp_path):
    heading = f'<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr>{made.run("Marées")}</w:p>'
    styles = '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
    file = made.docx(tmp_path / "a.docx", made.paragraph("Avant") + heading + made.paragraph("La lune"), styles=styles)
    assert places(likewise.Collection(file), "lune") == [("a.docx", "Marées", None, "La lune")]


@pytest.mark.slow
def test_pdf_headings_and_pages(tmp_path):
    pages = [
        made.at(600, "Cells", size=16) + made.at(570, "Every living thing is made of small units."),
        made.at(500, "Mitosis splits the nucleus in two."),
        made.at(450, "Plants", size=16) + made.at(400, "Leaves turn the light into sugar."),
    ]
    items = likewise.Collection(made.pdf(tmp_path / "book.pdf", *pages))
    found = items.search("living mitosis sugar leaves", sections=True)
    assert found.select("heading", "page").rows() == [("Plants", 3), ("Cells", 1)]
    assert places(items, "mitosis")[0][1:3] == ("Cells", 2)


def test_a_saved_index_keeps_and_follows_the_sections(folder, tmp_path):
    likewise.Collection(folder).save(path := tmp_path / "docs.likewise")
    with transaction(path, "write") as container:  # as an earlier release wrote it
        manifest = container.manifest()[1]
        del manifest["outlines"]
        container.set_manifest(manifest, digests(manifest))
    index = likewise.open(path)
    assert places(index, "sail")[0][:2] == ("guide.md", None)
    index.sync(folder)
    assert places(likewise.open(path), "sail")[0][1] == "Knots"
    (folder / "guide.md").write_text(GUIDE.replace("## Knots", "Ropes\n-----"))
    index.sync(folder)
    (more := tmp_path / "more").mkdir()
    (more / "new.md").write_text("Fish\n\n## Nets\n\nTrawl")
    index.add(more)
    index.remove("note.txt")
    assert sorted(index.search("sail herring trawl")["heading"]) == ["Gulls & terns", "Nets", "Ropes"]


def digests(part):
    if isinstance(part, str):
        return [part]
    inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return [digest for each in inner for digest in digests(each)]


def test_a_hidden_text_gives_no_place(folder):
    items = likewise.Collection(folder)
    assert places(items.with_columns(["text"]), "sail")[0][1] == "Knots"
    for hidden in ([], ["text"]):
        found = items.with_columns(["title"], compare_hidden=hidden).search("guide sail", sections=True)
        assert found.columns == ["rank", "id", "title", "score"]


@pytest.mark.slow
def test_sections_over_http(folder, serve):
    answer = httpx.get(
        f"{serve(folder, '--show', 'text')}/api/search", params={"query": "oceans sail", "sections": True}
    )
    assert [row["heading"] for row in answer.json()["results"]] == ["Knots", "Tides"]


def test_a_table_has_snippets_and_keeps_its_own_columns():
    rows = {"plot": [f"{FILLER}<br />Happy ships.<br />{FILLER}", "別の船です"], "snippet": [1, 2]}
    items = likewise.Collection(rows, text="plot")
    found = items.search("happiness", show="snippet")
    assert found.columns == ["rank", "id", "shown_snippet", "score", "snippet"]
    assert "week. Happy ships. The" in found["snippet"][0]
    assert marker_of(items, "the happiness ship 船 -week")("The happy shipyard ships 別の船") == [
        (4, 9),
        (19, 24),
        (27, 28),
    ]


def test_words_are_marked_on_a_terminal(folder, monkeypatch, capsys):
    items = likewise.Collection(folder)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    print_table([items.search("bowlines")], {"snippet": marker_of(items, "bowlines")})
    assert "\x1b[1;4mbowline\x1b[0m" in capsys.readouterr().out
