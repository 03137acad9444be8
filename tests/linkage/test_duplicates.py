"""Pairs, groups, and the rows to keep."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import best

import likewise
from likewise import Collection
from likewise.pairs import joiner
from likewise.pairs.local_joiner import LocalJoiner
from likewise.values import limits

ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "text": st.lists(st.sampled_from("abcde"), max_size=3).map(" ".join),
            "shop": st.sampled_from(["x", "X ", "y", None]),
            "day": st.sampled_from([1, 2, 5, None]),
        }
    ),
    min_size=1,
    max_size=25,
)
RESTRICTIONS = st.sampled_from([{}, {"same": "shop"}, {"different": "shop"}, {"within": "day:1", "same": "shop"}])


def allowed_scores(rows, restrictions):
    def counts(a, b):
        shops = [row["shop"] and row["shop"].strip().lower() for row in (a, b)]
        if restrictions and None in shops:
            return False
        if "within" in restrictions and (None in (a["day"], b["day"]) or abs(a["day"] - b["day"]) > 1):
            return False
        return not restrictions or (shops[0] == shops[1]) == ("same" in restrictions)

    return Collection(rows, text="text").matrix() * [[counts(a, b) for b in rows] for a in rows]


@pytest.mark.slow
@given(rows=ROWS, restrictions=RESTRICTIONS, min_score=st.sampled_from([0.3, 0.8, 1.0]))
def test_pairs_neighbors_and_groups_equal_brute_force(rows, restrictions, min_score):
    collection, scores = Collection(rows, text="text"), allowed_scores(rows, restrictions)
    assert collection.duplicates(min_score, **restrictions).rows() == sorted(best(np.triu(scores, 1), None, min_score))
    assert collection.neighbors(2, **restrictions)["id", "other_id", "score"].rows() == best(scores, 2, None, True)
    kept, keeper = [], {}
    for item in range(len(rows)):
        nearest = max(kept, key=lambda other, item=item: scores[item, other], default=None)
        if nearest is not None and scores[item, nearest] >= min_score:
            keeper[item] = nearest
        else:
            kept.append(item)
    assert collection.duplicates(min_score, unique="mask", **restrictions)["keep"].arg_true().to_list() == kept
    groups = collection.duplicates(min_score, groups=True, **restrictions)
    heads = dict(groups.filter("keep")["group", "id"].rows())
    found = {item: heads[group] for group, item in groups.filter(~pl.col("keep"))["group", "id"].rows()}
    assert found.keys() == keeper.keys() and all(scores[item, head] >= min_score for item, head in found.items())


def test_groups_do_not_chain():
    collection = Collection(["oak table", "oak table lamp", "table lamp shade", "lamp shade"])
    table = collection.duplicates(0.3, groups=True)
    assert table["group"].n_unique() == 2 and table["score"].min() >= 0.3


def test_identical_items():
    collection = Collection(["storm at sea"] * 30)
    assert len(collection.duplicates(1)) == 435
    assert collection.duplicates(groups=True, keep="last")["group", "keep"].rows() == [(1, False)] * 29 + [(1, True)]


def test_copies_are_not_joined_with_each_other(monkeypatch):
    joined, pairs = [], LocalJoiner._pairs
    monkeypatch.setattr(LocalJoiner, "_pairs", lambda *given: joined.append(len(given[-1])) or pairs(*given))
    assert len(Collection(["storm", "road"] * 5000).duplicates(1, unique=True)) == 2 and joined == [2]


def test_a_template_does_not_win():
    template = "Hello support team, I am writing to report the following problem: {}. Thank you and best regards".format
    texts = [
        template("printer jams"),
        "printer jams",
        template("login slow"),
        *(template(f"fault{n} x{n}") for n in range(40)),
    ]
    assert Collection(texts).duplicates(0.1).sort("score")["id", "other_id"].row(-1) == (0, 1)


def test_unique_keeps_cells_untouched(run, write, tmp_path):
    source = write("a.csv", 'id,text,votes\n007,=sea storm,1\n8,"=Sea, storm",5\n9, road ,\n')
    ran = run("duplicates", source, "--text", "text", "--unique", "--min-score", 0.9, "--keep", "votes")
    assert ran.out == 'id,text,votes\n8,"=Sea, storm",5\n9, road ,\n' and "dropped [007]" in ran.err
    assert run("duplicates", source, "--unique").column("id") == ["007", "8", "9"]
    lines = ['{"text": "a b", "meta": {"n": 1.10}}', '{"text": "b a"}', '{"text": "c"}']
    for name, content in (("a.jsonl", "\n".join(lines)), ("a.json", f"[{','.join(lines)}]")):
        ran = run(
            "duplicates", write(name, content), "--text", "text", "--unique", "--min-score", 1, "--format", "json"
        )
        assert ran.json == [json.loads(lines[0]), json.loads(lines[2])]
    run("duplicates", write("a.txt", "a b\nb a\n+c"), "--unique", "--min-score", 1, "-o", tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_text() == "a b\n+c\n"


def test_only_pairs_with_a_new_row():
    old, new = ["a b", "a b", "c d"], ["c d", "a b", "c d"]
    every = Collection(old + new).duplicates()
    assert Collection(old).duplicates(new=new).equals(every.filter(pl.col("other_id") >= 3))


def test_a_span_of_dates():
    collection = Collection({"text": ["a"] * 3, "day": ["2024-01-01", "8 Jan 2024", "2024-03-01"]}, text="text")
    assert collection.duplicates(within="day:1w").rows() == [(0, 1, 1.0)]
    with pytest.raises(likewise.LikewiseError, match="COL:SPAN"):
        collection.duplicates(within="day")


def test_too_many_pairs_are_refused_with_an_estimate(run, write, monkeypatch):
    monkeypatch.setattr(limits, "RESULT_ROWS", 1000)
    source = write("a.txt", "\n".join(f"sea w{n}" for n in range(100)))
    assert run("duplicates", source, "--min-score", 1e-9).refused("about 5,000 pairs")
    assert run("neighbors", source, "-k", 50).refused("about 5,000 pairs", "lower -k")
    assert run("duplicates", source).rows == []
    assert len(run("neighbors", source, "-k", 20).rows) == 2000


@pytest.mark.parametrize("options", [{}, {"different": "shop"}, {"same": "shop"}, {"where": "shop > 0"}])
def test_surplus_copies_change_no_neighbours(options, monkeypatch):
    rng = np.random.default_rng(0)
    texts = rng.choice(["red fox", "red hen", "blue hen", "fox", ""], 120).tolist() + [f"fox {n}" for n in range(9)]
    collection = Collection({"text": texts, "shop": rng.integers(3, size=129).tolist()}, text="text")
    expected = collection.neighbors(3, **options)
    monkeypatch.setattr(joiner, "_TIES_PER_ITEM", 0)
    assert collection.neighbors(3, **options).equals(expected) and len(expected) > 200


def test_unique_rows_need_all_their_columns():
    with pytest.raises(likewise.LikewiseError, match="without keep="):
        Collection({"text": ["a", "a"], "shop": [1, 2]}, text="text", keep=[]).duplicates(0.9, unique=True)


def test_help_with_the_threshold():
    collection = Collection(["a b c", "a b c", "x y z", "x y w", "q"])
    bands = collection.duplicates(histogram=True).drop_nulls("band")
    assert bands["items"].to_list() == [2, 2, 1] and bands["other"][0].endswith("a b c")
    table = collection.evaluate(pairs=[(1, 0), (2, 4)])
    assert table.filter(min_score=0.8)["precision", "recall"].row(0) == (1, 0.5)
    assert table.filter(min_score=0.3)["precision", "recall"].row(0) == (0.5, 0.5)


def test_rows_exported_twice_pairs_with_no_header_and_percentages(run, write):
    twice = write("a.csv", "id,text\n1,sea\n1,sea\n3,road\n")
    assert run("duplicates", twice).refused("repeated", "none")
    assert run("duplicates", twice, "--id", "none", "--unique", "--min-score", 1).column("id") == ["1", "3"]
    source, pairs = write("b.csv", "id,text\na,sea\nb,sea\nc,road\n"), write("pairs.csv", "a,b\na,c\n")
    assert run("evaluate", source, "--pairs", pairs).rows[0]["recall"] == "0.5"
    assert run("duplicates", source, "--min-score", 80).refused("0.8")
