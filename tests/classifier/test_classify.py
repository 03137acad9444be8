"""classify. The texts are made up."""

import random
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import likewise

pytestmark = pytest.mark.slow
REQUESTS = Path(__file__).parents[2] / "examples" / "requests.csv"
TEAMS = ["billing", "shipping", "account"]


def noisy(count, seed):
    """Six words each, of which about two belong to the label."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        label = rng.randrange(4)
        kinds = (label if rng.random() < 0.35 else rng.randrange(4) for _ in range(6))
        rows.append(
            (" ".join(f"{'abcd'[kind] * 3}{rng.choice('klmnop')}{rng.choice('qrstu')}" for kind in kinds), label)
        )
    return pl.DataFrame(rows, ["text", "label"], orient="row")


def test_the_empty_labels_are_filled_with_reasons(run):
    ran = run("classify", REQUESTS, "--label", "team", "--why", "--format", "json")
    assert [(row["id"], row["label"]) for row in ran.json] == list(zip(["13", "14", "15"], TEAMS, strict=True))
    assert "Cross-validated accuracy" in ran.err and ran.json[0]["nearest_id"] == "1"
    assert "parcel" in [part["term"] for part in ran.json[1]["why"]]
    for row in ran.json:
        assert sum(part["share"] for part in row["why"]) == pytest.approx(row["probability"], abs=1e-7)


def test_folders_are_labels(run, write, tmp_path):
    for number, text, team in pl.read_csv(REQUESTS).drop_nulls().iter_rows():
        write(f"known/{team}/{number}.txt", text)
    write("new/other/a.txt", "refund my card")
    assert run("classify", tmp_path / "known", tmp_path / "new").column("label") == ["billing"]
    lines = write("lines.txt", "late parcel\nwrong password\n")
    assert run("classify", tmp_path / "known", lines).column("label") == ["shipping", "account"]


def test_probabilities_are_calibrated():
    new = noisy(1500, 1)
    found = likewise.classify(noisy(600, 0), new.drop("label"))
    is_right = found["label"] == new["label"]
    assert 0.55 < is_right.mean() == pytest.approx(found["probability"].mean(), abs=0.05)
    assert is_right.filter(found["probability"] >= 0.9).mean() >= 0.9


def test_a_text_that_is_like_no_example_is_in_doubt():
    known = {
        "text": [f"my card payment failed {n}" for n in range(60)] + ["late parcel"] * 3,
        "label": ["a"] * 60 + ["b"] * 3,
    }
    chances = likewise.classify(known, ["card payment 7 failed", "zebras graze at dusk", ""])["probability"]
    assert chances[0] > 0.8 and chances[1:].max() < 0.3


def test_every_field_counts_and_a_pandas_index_stays():
    rows = [("please help", plan, f"{plan.upper()} " if n % 2 else plan) for n in range(4) for plan in ("gold", "tin")]
    frame = pd.DataFrame(rows, columns=["text", "plan", "queue"])
    new = pd.DataFrame({"text": ["please help"] * 2, "plan": ["tin", "gold"]}, index=[7, 3])
    found = likewise.classify(frame, new, label="queue", text="text", tags="plan")
    assert new.assign(queue=found["label"])["queue"].tolist() == ["tin", "gold"]


def test_a_column_that_only_the_examples_fill_is_left_out():
    frame = pl.read_csv(REQUESTS).with_columns(solution=pl.format("Sent on to the {} team at once", "team"))
    found = likewise.Collection(frame).classify(label="team", why=True)
    assert found["label"].to_list() == TEAMS and "solution" not in str(found["why"].to_list())


def test_new_texts_go_into_known_topics_of_any_type():
    assert (
        likewise.classify({"text": ["sea storm", "dry road"], "topic": [7, 9]}, ["storm"], label="topic").row(0)[1] == 7
    )


def test_the_labels_that_are_confused(run, write):
    rows = [f"{text},{label}" for text, label in [("sea", "a")] * 10 + [("sea", "b")] * 5 + [("road", "c")] * 5]
    ran = run("evaluate", write("a.csv", "\n".join(["text,label", *rows])), "--label", "label", "--confusions")
    assert [list(row.values()) for row in ran.rows] == [["b", "a", "5", "1.0"]]


@pytest.mark.parametrize(
    ("content", "options", "told"),
    [
        ("text,kind\nsea,a\nroad,\n", ["--label", "kind"], "fewer than two"),
        ("text,kind\nsea,a\nroad,b\n", ["--label", "kind"], "Every item has a label"),
        ("text,kind\nsea,a\nroad,b\nsand,\n", [], "--label"),
        ("text,kind\nsea,a\nroad,b\nsand,\n", ["--label", "kind", "--tags", "kind"], "cannot be compared"),
    ],
)
def test_bad_input(run, write, content, options, told):
    assert run("classify", write("a.csv", content), *options).refused(told)


def test_new_items_with_other_columns_or_no_rows(run, write):
    assert run("classify", REQUESTS, write("a.csv", "size,colour\n1,red\n"), "--label", "team").refused("none of")
    assert run("classify", REQUESTS, write("b.csv", "id,text\n"), "--label", "team", "--why").rows == []
