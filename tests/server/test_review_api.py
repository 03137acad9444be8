"""Reviewing pairs, duplicates and matches over HTTP. The rows are model-written."""

import csv
import gzip
import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import httpx
import openpyxl
import polars as pl
import pytest
from fastapi.testclient import TestClient

import likewise
from likewise.io.formats import WRITABLE, call
from likewise.io.read.sources import read_table
from likewise.linkage.review.differences import marked_differences
from likewise.server.app import create_app
from likewise.server.guard import Access
from likewise.server.offers import Offers
from likewise.settings import Settings

EXAMPLES = Path(__file__).parents[2] / "examples"
CUSTOMERS, INVOICES, SUPPLIERS = (str(EXAMPLES / f"{name}.csv") for name in ("customers", "invoices", "suppliers"))


def service(source=CUSTOMERS, access=None, options=None, **offers):
    def load():
        collection = likewise.Collection(source, **options or {})
        return collection.with_columns(offers["show"]) if "show" in offers else collection

    return TestClient(create_app(load, Path(source).name, access or Access(), Offers(**offers)), "http://127.0.0.1")


def state(api, **asked):
    return api.post("/api/review", json=asked).raise_for_status().json()


def answer(api, id, other_id, label="yes", by="ann", **options):
    body = {"id": id, "other_id": other_id, "label": label, "answered_by": by}
    return api.post("/api/review/answer", json=body, **options)


def undo(api, id, other_id, by="ann"):
    return api.post("/api/review/undo", json={"id": id, "other_id": other_id, "answered_by": by})


def rows(path, **options):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines(keepends=True), **options))


def results(response):
    return response.raise_for_status().json()["results"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.csv"


@pytest.fixture
def shops(tmp_path):
    """With exact copies, which an answer sets apart from each other."""
    names = [f"{a} {b}" for a in ("Oak", "Oaks", "Harbour", "Harbor") for b in ("Bakery", "Bakers", "Books", "Cafe")]
    table = {"name": names * 2, "address": [f"{len(name)} Mill Road" for name in names] * 2}
    pl.DataFrame(table).write_csv(source := tmp_path / "shops.csv")
    return str(source)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["people", "things", "match"])
def test_each_pair_is_the_one_that_review_would_choose(kind, path, shops):
    source, other = {"people": (CUSTOMERS, None), "things": (shops, None), "match": (INVOICES, SUPPLIERS)}[kind]
    api = service(source, decisions=path, match=other)
    for turn in range(4):
        options = {"review": 3} | ({"decisions": path} if turn else {})
        table = likewise.match(source, other, **options) if other else likewise.Collection(source).duplicates(**options)
        expected = [(str(a), str(b), chance) for a, b, chance in table["id", "other_id", "probability"].rows()]
        now = state(api)
        pair = now["pair"]
        assert (pair["id"], pair["other_id"], pair["probability"]) == expected[0]
        assert (now["yes"], now["no"]) == (turn // 2, (turn + 1) // 2)
        after = state(api, skipped=[expected[0][:2]])["pair"]
        assert (after and (after["id"], after["other_id"])) != expected[0][:2]
        answer(api, pair["id"], pair["other_id"], "yes" if turn % 2 else "no").raise_for_status()


def test_a_file_from_review_keeps_all_that_it_holds(path):
    before = [["Checked in May"], ["ID", "other_id", "label", "note"], ["C03", "C01", "", "Zoë; a\nb"]]
    before += [["C05", "C06", "y", "=1+1"]]
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows(before)
    api = service(decisions=path)
    answer(api, "C01", "C03").raise_for_status()
    answer(api, "C07", "C08", "no").raise_for_status()
    added = [[], ["answered_by"], ["ann"], [""]]
    expected = [own + more for own, more in zip(before, added, strict=True)] + [["C07", "C08", "no", "", "ann"]]
    expected[2][2] = "yes"
    assert rows(path, delimiter=";") == expected
    assert path.read_bytes().startswith(b"\xef\xbb\xbfChecked in May\r\n")


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
def test_the_page_goes_on_where_review_left_off(shops, tmp_path, suffix):
    path, batch = tmp_path / f"review{suffix}", likewise.Collection(shops).duplicates(review=3)
    with path.open("wb") as stream:
        call(WRITABLE[suffix[1:]].writer, [batch], stream, True)
    before, api = read_table(path, Settings()), service(shops, decisions=path)
    answer(api, *batch.row(1)[:2]).raise_for_status()
    answer(api, 0, 31, "no").raise_for_status()
    after = read_table(path, Settings()).cast(pl.String)
    assert after["label"].to_list() == [None, "yes", None, "no"]
    assert after.drop("label", "answered_by")[:3].equals(before.drop("label").cast(pl.String))


def test_a_workbook_keeps_its_sheets_and_formulas(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "review.xlsx"
    for row in (["id", "other_id", "label", "sum"], ["C01", "C03", None, "=1+1"]):
        book.active.append(row)
    book.create_sheet("notes")["A1"] = "kept"
    book.save(path)
    answer(service(decisions=path), "C01", "C03").raise_for_status()
    book = openpyxl.load_workbook(path)
    assert [*book.active.values][1] == ("C01", "C03", "yes", "=1+1", "ann")
    assert book["notes"]["A1"].value == "kept"


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
def test_ids_stay_text(tmp_path, suffix):
    source, path = tmp_path / "rows.jsonl", tmp_path / f"answers{suffix}"
    ids = ["=1+1", "007", "7", 'a,"b"']
    source.write_text("\n".join(json.dumps({"id": each, "name": f"Oak Bakery {each}"}) for each in ids))
    api = service(str(source), options={"id": "id"}, decisions=path)
    answer(api, "007", 'a,"b"').raise_for_status()
    formula = answer(api, "=1+1", "7")
    assert formula.status_code == (400 if suffix in (".csv", ".tsv") else 200)
    found = likewise.Collection(source, id="id").duplicates(decisions=path).filter(probability=1)
    assert ("007", 'a,"b"') in found["id", "other_id"].rows()
    assert (("=1+1", "7") in found["id", "other_id"].rows()) == formula.is_success
    if suffix == ".xlsx":
        assert openpyxl.load_workbook(path).active["A3"].data_type == "s"
    undo(api, "007", 'a,"b"').raise_for_status()
    assert state(api)["yes"] == formula.is_success


def test_an_answer_that_would_spoil_the_file_is_refused(path):
    api = service(decisions=path)
    for other in ("C03", "C12"):
        answer(api, "C01", other).raise_for_status()
    before = path.read_bytes()
    for refused in (answer(api, "C03", "C12", "no"), answer(api, "C03", "C01", "no", by="bo")):
        assert refused.status_code == 400
        assert "contradict" in refused.text
        assert "row" not in refused.text
    assert answer(api, "C01", "C01").status_code == answer(api, "C01", "C99").status_code == 404
    assert answer(api, "C05", "C06", by="=A1").status_code == 422
    assert path.read_bytes() == before


@pytest.mark.slow
def test_undo_takes_back_only_ones_own_answer(path):
    path.write_text("id,other_id,label\nC05,C06,yes\n")
    api = service(decisions=path)
    for by in ("ann", "ann", "bo"):
        answer(api, "C07", "C08", by=by).raise_for_status()
    assert undo(api, "C05", "C06").status_code == undo(api, "C07", "C08", "cy").status_code == 404
    undo(service(decisions=path), "C07", "C08").raise_for_status()
    assert rows(path)[1:] == [["C05", "C06", "yes", ""], ["C07", "C08", "", ""], ["C07", "C08", "yes", "bo"]]
    undo(api, "C07", "C08", "bo").raise_for_status()
    assert state(api, again=["C07", "C08"])["pair"]["id"] == "C07"


@pytest.mark.slow
def test_two_services_lose_no_answer_and_one_may_be_killed(path):
    command = [sys.executable, "-m", "likewise", "serve", CUSTOMERS, "--decisions", path, "--port", "0"]
    pairs = list(combinations([f"C{number:02}" for number in range(1, 9)], 2))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.split()[2] for line in server.stderr if line.startswith("Serving at"))
            apis = httpx.Client(base_url=address, trust_env=False, timeout=60), service(decisions=path)
            with apis[0], apis[1], ThreadPoolExecutor(4) as pool:
                sent = pool.map(lambda at: answer(apis[at % 2], *pairs[at], "no").status_code, range(len(pairs)))
                assert set(sent) == {200}
        finally:
            server.kill()
    assert sorted((row[0], row[1]) for row in rows(path)[1:]) == pairs


def test_only_the_services_own_page_can_write(path):
    friend = "https://friend.example"
    api = service(access=Access("0.0.0.0", public=True, origins=(friend,)), decisions=path)
    body = json.dumps({"id": "C01", "other_id": "C03", "label": "yes", "answered_by": "ann"})
    for headers in (
        {"origin": friend},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:9", "sec-fetch-site": "same-site"},
        {"content-type": "text/plain"},
        {"content-type": "application/x-www-form-urlencoded"},
        {"host": "rebound.example", "origin": "http://rebound.example", "sec-fetch-site": "same-origin"},
    ):
        for route in ("answer", "undo"):
            sent = api.post(
                f"/api/review/{route}", content=body, headers={"content-type": "application/json"} | headers
            )
            assert sent.status_code == 403, headers
    assert not path.exists()
    answer(api, "C01", "C03", headers={"origin": "http://127.0.0.1"}).raise_for_status()


@pytest.mark.slow
def test_with_no_file_nothing_is_written():
    api = service()
    assert answer(api, "C01", "C03").status_code == 403
    assert "review" in api.get("/api/collection").json()["screens"]
    assert "review" not in service(str(EXAMPLES / "tickets.csv")).get("/api/collection").json()["screens"]


@pytest.mark.parametrize("hiding", [{}, {"show": ("label",)}])
def test_the_file_may_not_be_a_source_or_an_index(tmp_path, hiding):
    (folder := tmp_path / "rows").mkdir()
    (source := folder / "a.csv").write_text("id,other_id,label\n1,2,oak\n2,1,elm\n")
    (link := tmp_path / "link.csv").symlink_to(source)
    likewise.Collection(source).save(index := tmp_path / "index.csv")
    for served, path in ((source, source), (source, link), (source, index), (index, index), (folder, folder / "b.csv")):
        with pytest.raises(likewise.LikewiseError, match="may not be a source or an index"):
            service(str(served), options={"text": "label"} if served != index else {}, decisions=path, **hiding)
    with pytest.raises(likewise.LikewiseError, match="may not be a source"):
        service(decisions=source, match=str(source))


def test_anyones_answer_can_be_changed_on_purpose(path):
    path.write_text("id,other_id,label\nC05,C06,yes\nC06,C05,y\nC07,C08,no\n")
    api, asked = service(decisions=path), {"answered_by": "ann", "replace": True}
    api.post("/api/review/answer", json=asked | {"id": "C05", "other_id": "C06", "label": "no"}).raise_for_status()
    api.post("/api/review/undo", json=asked | {"id": "C07", "other_id": "C08"}).raise_for_status()
    assert [row[2] for row in rows(path)[1:]] == ["no", "", ""]
    [listed] = api.post("/api/review/answered", json={}).json()["answers"]
    assert (listed["id"], listed["other_id"], listed["label"]) == ("C05", "C06", "no")


@pytest.mark.slow
def test_an_answer_about_a_row_that_has_left_the_index(path, tmp_path):
    likewise.Collection(CUSTOMERS).save(index := tmp_path / "customers.likewise")
    api = service(str(index), decisions=path)
    for pair in (("C01", "C03"), ("C07", "C08")):
        answer(api, *pair).raise_for_status()
    likewise.open(index).remove("C03")
    assert state(api)["yes"] == state(service(str(index), decisions=path))["yes"] == 1
    undo(api, "C01", "C03").raise_for_status()
    assert [row[2] for row in rows(path)[1:]] == ["", "yes"]


@pytest.mark.slow
def test_with_no_file_each_caller_sends_their_own_answers(path):
    api = service()
    shown = state(api)["pair"]
    given = {name: shown[name] for name in ("id", "other_id", "digest")} | {"label": "yes"}
    assert [state(api, answers=own)["yes"] for own in ([given], [], [given | {"digest": "other"}])] == [1, 0, 0]
    path.write_bytes(api.post("/api/review/decisions", json={"answers": [given]}).content)
    [read] = api.post("/api/review/read", content=path.read_bytes()).json()["answers"]
    assert given.items() <= read.items()
    assert "Leave `answers` out" in service(decisions=path).post("/api/review", json={"answers": [given]}).text


@pytest.mark.slow
@pytest.mark.parametrize("other", [None, CUSTOMERS])
def test_downloads_hold_no_hidden_column(other):
    api, asked = service(show=("name",), match=other), {"answers": [{"id": "C01", "other_id": "C03", "label": "no"}]}
    book = openpyxl.load_workbook(io.BytesIO(api.post("/api/review/result", json=asked).raise_for_status().content))
    texts = [api.post(f"/api/review/{route}", json=asked).text for route in ("decisions", "answered")]
    for text in (str([list(sheet.values) for sheet in book]), *texts):
        assert "Petrov" in text
        assert not any(hidden in text for hidden in ("email", "phone", "example", "010 ", "Road")), text


def test_a_file_that_cannot_be_used_stops_the_start(path):
    path.write_text("id,other_id,label\nC01,C99,yes\n")
    with pytest.raises(likewise.LikewiseError, match=r"row 2 of answers\.csv"):
        service(decisions=path)
    path.write_bytes(gzip.compress(b"id,other_id,label\n"))
    with pytest.raises(likewise.LikewiseError, match="compressed"):
        service(decisions=path)


@pytest.mark.slow
def test_duplicates_and_match_give_the_librarys_rows(path):
    api, customers = service(decisions=path), likewise.Collection(CUSTOMERS)
    answer(api, "C07", "C08").raise_for_status()
    for options in ({}, {"groups": True, "keep": "last", "why": True}, {"review": 2}, {"same": "city", "show": "city"}):
        expected = customers.duplicates(decisions=path, **options).to_dicts()
        assert results(api.get("/api/duplicates", params=options)) == expected
    assert results(api.post("/api/duplicates", json={"min_score": 0.4})) == customers.duplicates(0.4).to_dicts()
    right = [{"name": "Anna Petrov", "phone": "555 010 4477"}, {"name": "Tom Reilly", "phone": None}]
    assert results(api.post("/api/match", json={"right": right})) == customers.match(right).to_dicts()
    api = service(INVOICES, match=SUPPLIERS)
    for options in ({}, {"k": 2, "min_score": 0.1}, {"one_to_one": True}):
        expected = likewise.match(INVOICES, SUPPLIERS, **options).to_dicts()
        assert results(api.get("/api/match", params=options)) == expected


def test_requests_name_no_file_and_have_limits(monkeypatch):
    api = service()
    for body in ({"right": SUPPLIERS}, {"decisions": "a.csv"}, {"right": ["a"] * 1001}, {"review": 1001}):
        assert api.post("/api/match", json=body).status_code == 422
    assert "--match" in api.get("/api/match").json()["detail"]
    monkeypatch.setattr("likewise.server.results.MOST_ROWS", 3)
    assert "limit of 3 rows" in api.get("/api/duplicates").json()["detail"]
    monkeypatch.setattr("likewise.server.review_state.MOST_ITEMS", 3)
    assert "at most 3 items" in api.post("/api/review", json={}).json()["detail"]


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"text": ["name", "email"]}])
@pytest.mark.parametrize("other", [None, CUSTOMERS])
def test_hidden_columns_and_the_token_hold(path, options, other):
    api = service(access=Access(token="secret"), options=options, show=("name",), decisions=path, match=other)
    for route in ("review", "review/answer", "review/undo", "duplicates", "match"):
        assert api.post(f"/api/{route}", json={}).status_code == 401
    api.headers["authorization"] = "Bearer secret"
    assert [column["name"] for column in state(api)["pair"]["columns"]] == ["name"]
    for route, more in (("duplicates", {}), ("match", {} if other else {"right": ["Anna Petrov"]})):
        for asked in ({"why": True}, {"review": 9}, {"why": True, "min_score": 0.1}, {"show": "e"}, {"same": "phon"}):
            sent = api.post(f"/api/{route}", json=asked | more)
            assert sent.status_code == (400 if asked.keys() & {"show", "same"} else 200), sent.text
            assert not any(hidden in sent.text for hidden in ("email", "phone", "example", "010 ", "Road")), sent.text


def test_no_decision_goes_by_hidden_columns():
    api = service(options={"text": "email"}, show=("name",))
    assert "review" not in api.get("/api/collection").json()["screens"]
    for route in ("review", "duplicates"):
        assert "are hidden" in api.post(f"/api/{route}", json={}).json()["detail"]


@pytest.mark.parametrize(
    ("text", "other", "expected"),
    [
        ("Anna Petrov", "ANNA PETROV", (["Anna Petrov"], ["ANNA PETROV"])),
        ("3 Mill Road", "3 Kiln Road", (["3 ", "Mill", " Road"], ["3 ", "Kiln", " Road"])),
        ("5550104477", "5550104977", (["5550104", "4", "77"], ["5550104", "9", "77"])),
        ("男が走る", "女が走る", (["", "男", "が走る"], ["", "女", "が走る"])),
        (
            "LG Over-Range Oven",
            "A big Over Range",
            (["", "LG", " Over", "-", "Range ", "Oven"], ["", "A big", " Over Range"]),
        ),
        ("", "a", ([""], ["", "a"])),
    ],
)
def test_differences(text, other, expected):
    assert marked_differences(text, other) == expected
