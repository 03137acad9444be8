"""Rows are dropped or replaced only on full evidence, and Python callers get their own values back."""

import pickle
import uuid
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import likewise
from likewise import Collection

PEOPLE = (
    "id,first_name,last_name,phone\n1,John,Smith,312-555-0101\n2,Mary,Smith,773-555-0199\n3,John,Baker,415-555-0177\n"
)
SHOP = (
    "Handle,Title,Body,Image Src\n"
    "shirt,Linen shirt,A light shirt of washed linen for summer,https://shop.example/1.jpg\n"
    "shirt,,,https://shop.example/2.jpg\n"
    "shirt,,,https://shop.example/3.jpg\n"
    "cap,Wool cap,A warm cap of thick wool for winter,https://shop.example/4.jpg\n"
    "cap,,,https://shop.example/5.jpg\n"
    "cap,,,https://shop.example/6.jpg\n"
)
PAYMENTS = "id,memo,amount\n1,Rent for the office,100\n2,Rent for the office,9000\n3,Paper and ink,40\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "min_score"),
    [
        (PEOPLE, 0.99),
        (PEOPLE, 0.3),
        (PAYMENTS, 1),
        (SHOP, 0.8),
        ("memo,day\nRent,2024-01-01\nRent,2024-01-02\nInk,2021-05-05\nTea,2018-01-01\n", 0.9),
        ("payer,payee\nAnn Lee,Bo Chan\nBo Chan,Ann Lee\n", 1),
    ],
)
def test_rows_that_differ_anywhere_stay(run, write, table, min_score):
    assert run("duplicates", write("a.csv", table), "--unique", "--min-score", min_score).out == table


def test_true_repeats_go_whatever_their_id_or_row_number(run, write):
    ran = run("duplicates", write("a.csv", PEOPLE + "4,JOHN, smith,312-555-0101\n"), "--unique", "--min-score", 0.99)
    assert ran.column("id") == ["1", "2", "3"]
    numbered = write("b.csv", "no,memo,amount\n1,Rent paid,5\n2,Rent paid,5\n3,Ink,6\n")
    assert run("duplicates", numbered, "--unique", "--min-score", 1).column("no") == ["1", "3"]


def test_the_list_of_merges_shows_where_rows_differ(run, write):
    ran = run("duplicates", write("a.csv", PAYMENTS), "--text", "memo", "--unique", "--min-score", 1)
    assert ran.column("id") == ["1", "3"] and "differs in amount: 9000 / 100" in ran.err


MONDAY = "id,text\n1,The printer jams on every job\n2,Cannot log in to payroll\n3,Order a new keyboard\n"
TUESDAY = "id,text\n1,The kettle is broken\n2,The printer jams on every job\n"


@pytest.mark.slow
def test_ids_that_count_from_one_again_replace_nothing(run, write, tmp_path):
    index, monday, tuesday = tmp_path / "a.likewise", write("a.csv", MONDAY), write("b.csv", TUESDAY)
    run("index", "create", monday, "-o", index)
    before = index.read_bytes()
    assert run("index", "add", index, tuesday).refused("--id none", "--replace") and index.read_bytes() == before
    for source in (monday, index):
        assert run("duplicates", source, "--new", tuesday).refused("--id none", "--replace")
        assert run("duplicates", source, "--new", tuesday, "--id", "none").column("score") == ["1.0"]
    with pytest.raises(likewise.LikewiseError, match="replace=True"):
        Collection(monday).add(tuesday)
    assert "Added 2 items, and replaced 0" in run("index", "add", index, tuesday, "--id", "none").err
    assert likewise.open(index).ids == ["1", "2", "3", "4", "5"]
    assert "Added 0 items, and replaced 2" in run("index", "add", index, tuesday, "--replace").err


def test_a_true_update_replaces(write):
    tickets = Collection(write("a.csv", MONDAY))
    tickets.add(write("b.csv", "id,text\n1,The printer jams on every second job\n2,Cannot log in to payroll today\n"))
    tickets.add([{"id": 1, "text": "Solved"}])
    assert tickets.find(show="text")["text"].to_list()[:2] == ["Solved", "Cannot log in to payroll today"]


def test_the_notice_of_an_empty_row_names_its_id_and_table(run, write):
    ran = run("match", write("a.csv", "id,name\nx,Acme\ny,Bolt\n"), write("b.csv", "id,name\nA,Acme\nB,\n"))
    assert "id B in the right table" in ran.err


def test_matches_join_back_to_pandas():
    left, right = (
        pd.DataFrame({"id": [uuid.UUID(int=n), uuid.UUID(int=n + 1)], "name": ["Acme", "Bolt"]}) for n in (1, 5)
    )
    for table in (likewise.match(left, right), Collection(left).match(right), likewise.match(Collection(left), right)):
        assert list(table["id"]) == list(left["id"]) and list(table["other_id"]) == list(right["id"])
    assert list(likewise.compare_pairs(left.assign(other="Acme"))["id"]) == Collection(left).ids == list(left["id"])


def test_unique_gives_back_pandas_rows_as_they_were():
    frame = pd.DataFrame({"text": ["a b", "a b", "c"], "size": pd.Categorical(["s", "s", "m"])}, index=[7, 8, 9])
    pd.testing.assert_frame_equal(Collection(frame).duplicates(1, unique=True), frame.loc[[7, 9]])


@pytest.mark.parametrize("saved", [False, True])
def test_a_column_that_was_not_kept_is_an_error(films, films_csv, tmp_path, saved):
    films.save(tmp_path / "a")
    lean = Collection(tmp_path / "a" if saved else films_csv, keep=[])
    for ask in (
        lambda: lean.similar("Alien", where="genres has 'Horror'"),
        lambda: lean.similar("Alien", show="cast"),
        lambda: lean.neighbors(same="director"),
    ):
        with pytest.raises(likewise.LikewiseError, match="keep="):
            ask()


@pytest.mark.parametrize("name", ["unique", "groups", "histogram", "why", "stream"])
def test_a_word_is_no_switch(name):
    with pytest.raises(likewise.LikewiseError, match=f"{name} must be True"):
        Collection(["a", "a"]).duplicates(1, **{name: "no"})


def test_threads_lose_no_added_item():
    collection = Collection(["first"])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: collection.add([f"item {n}"]), range(40)))
    assert collection.ids == list(range(41))


def test_a_collection_can_be_pickled_after_use(films_csv):
    films = Collection(films_csv)
    expected = films.similar(query="space", where="year > 1980", why=True)
    assert pickle.loads(pickle.dumps(films)).similar(query="space", where="year > 1980", why=True).equals(expected)


def test_odd_requests_get_a_result_or_a_message(run, write, films):
    source = write("a.csv", "id,text,other_id\n1,sea,x\n2,sea,y\n")
    assert run("neighbors", source, "--text", "text", "--show", "other_id").column("shown_other_id") == ["x", "y"]
    assert len(films.find(k=None)) == len(films) and len(films.find("toy story", k=None)) == 3
    with pytest.raises(likewise.LikewiseError, match="whole number"):
        films.evaluate(label="director", k=None)
