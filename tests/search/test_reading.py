"""Queries as people type them: typing errors, hyphens, sentences, titles and ids."""

import pytest

from likewise import Collection
from likewise.notices import recorded
from likewise.search.reading import reader_of

FILMS = [
    ("f1", "The Godfather", "An old man hands his crime family to his son"),
    ("f2", "The Godfather Returns", "The godfather of godfathers"),
    ("f3", "Lost Valley", "Dinosaurs chase a doctor in a coat through the valley"),
    ("f4", "Show Me a Hero", "A mayor builds houses"),
    ("f5", "Endgame", "A girl learns chess"),
    ("f6", "It", "A clown in the drains"),
    ("f7", "Offline", "The Wi-Fi fails in a hotel"),
    ("f8", "Online", "Free wifi on a train, and a lost email"),
    ("f9", "Up!", "Up and up"),
    ("f10", "Up", "A house flies away with an old man and a boy"),
]
ROWS = [{"id": key, "title": title, "text": text, "secret": "zanzibar"} for key, title, text in FILMS]


def collection(**options):
    return Collection(ROWS, id="id", title="title", text=["title", "text", "secret"], language="english", **options)


@pytest.fixture(scope="module")
def films():
    return collection()


def ids(films, query, **options):
    return films.search(query, **options)["id"].to_list()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("the Godfater", "the godfather"),
        ("a movie about dinosuars?", "a movie about dinosaurs?"),
        ('dinosuars "godfater" -godfater', 'dinosaurs "godfater" -godfater'),
        *[(same, same) for same in ("godfater2", "godfater-2", "qwxzvk", "boat", "mna", "dinosaur", "")],
    ],
)
def test_only_typing_errors_are_corrected(films, typed, meant):
    with recorded() as notices:
        assert reader_of(films._backend.corpus).read([typed])[0].text == meant
    assert not notices


@pytest.mark.slow
def test_many_queries_give_one_notice(films):
    with recorded() as notices:
        found = films.search(queries=["the godfater", "dinosuars", "chesss", "hotell", "clwon"], k=1)
    assert found["id"].to_list() == ["f1", "f3", "f5", "f7", "f6"]
    assert len(notices) == 1
    assert "'godfather' for 'godfater'" in notices[0]


@pytest.mark.slow
def test_a_hidden_column_gives_no_correction(films):
    assert ids(films, "zanzibra")
    with recorded() as notices:
        assert ids(films.with_columns(["title", "text"]), "zanzibra") == []
    assert not any("zanzibar" in notice for notice in notices)


def test_a_word_meets_its_two_parts(films):
    assert sorted(ids(films, "wifi")) == sorted(ids(films, "Wi-Fi")) == ["f7", "f8"]
    assert ids(films, "e-mail") == ["f8"]
    assert ids(films, "crimefamily") == ["f1"]
    assert ids(films, "familycrime") == []


@pytest.mark.slow
def test_function_words_count_only_alone_or_in_quotes(films):
    assert ids(films, "show me a movie about chess") == ["f5", "f4"]
    assert ids(films, "me") == ids(films, '"me" qwxzvk') == ["f4"]
    assert ids(films, "the qwxzvk") == []


@pytest.mark.slow
@pytest.mark.parametrize(("query", "first"), [("the godfather", "f1"), ("Up", "f10"), ("it", "f6"), ("f7", "f7")])
def test_a_title_or_id_comes_first(films, query, first):
    found = films.search(query, why=True)
    assert found["id"][0] == first
    assert found["score"].is_sorted(descending=True)
    assert [sum(part["share"] for part in why) for why in found["why"]] == pytest.approx(found["score"], abs=1e-8)
    assert first not in ids(films, query, where=f"id != '{first}'")


def test_a_position_is_no_id():
    assert ids(Collection(["old ship", "calm sea"]), "1") == []


@pytest.mark.slow
def test_all_paths_agree(films, monkeypatch):
    queries = ["the godfater", "Up", "f7", "wifi", "Wi-Fi hotel", "I want an old man", "dinosuars valley", "the", "?"]
    expected = [films.search(query, k=3, why=True).select("id", "score").rows() for query in queries]
    for name in ("searcher._KERNEL_FROM", "bm25.MANY_ENTRIES", "bm25.OFTEN"):
        monkeypatch.setattr(f"likewise.search.{name}", 0)
    batch = films.search(queries=queries, k=3)
    for at, query in enumerate(queries):
        assert batch.filter(query_id=at).select("id", "score").rows() == expected[at]
        assert films.search(query, k=3).select("id", "score").rows() == expected[at]
