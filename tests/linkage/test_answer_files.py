"""A person's answers are never overwritten, and never applied to other rows. The rows are model-written."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart

import likewise
from likewise.api.base import corpus_or_source
from likewise.api.serve import open_view
from likewise.linkage.review.decisions import read_decisions
from likewise.server.app import create_app
from likewise.server.guard import Access
from likewise.server.offers import Offers

SAVED = Path(__file__).parents[1] / "saved"
MEMBERS = pl.read_csv(SAVED / "0.2-members.csv", infer_schema=False)
REVIEW = pl.read_csv(SAVED / "0.2-review.csv", infer_schema=False)
ANSWERS = {(frozenset((a, b)), label == "yes") for a, b, label in REVIEW["name", "other_name", "label"].rows()}
STRANGER = pl.DataFrame([("Kit Vale", "1 Moor Way", None, "2020-02-02", "9")], MEMBERS.schema, orient="row")


def answered(answers, *tables, by="name"):
    """The answers as they are read for these tables, with each row as its value in a column."""
    sides = [corpus_or_source(likewise.Collection(table)).records for table in tables]
    names = pl.concat([side.frame[by] for side in sides])
    found = zip(*(own.tolist() for own in read_decisions(answers, sides)), strict=True)
    return {(frozenset((names[row], names[other])), same) for row, other, same in found}


def page(source, path, show=(), **offers):
    offers = Offers(show, path, **offers)
    return TestClient(create_app(lambda: open_view(source, show, (), {}), "rows", Access(), offers), "http://127.0.0.1")


def answer(api, id, other_id, label="yes", route="answer", **more):
    body = {"id": id, "other_id": other_id, "answered_by": "ann", **more} | ({"label": label} if label else {})
    return api.post(f"/api/review/{route}", json=body)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["0.2-review.csv", "0.2-review.xlsx", "0.2-page.csv"])
def test_files_of_a_released_version_open_whole_and_take_more_answers(name, tmp_path):
    assert answered(SAVED / name, MEMBERS) == ANSWERS
    answer(page(MEMBERS, path := Path(shutil.copy(SAVED / name, tmp_path))), 7, 5, "no").raise_for_status()
    assert answered(path, MEMBERS) == ANSWERS | {(frozenset(("Rui Costa", "Zoe Quist")), False)}


@pytest.mark.slow
@given(order=st.permutations(range(9)), suffix=st.sampled_from(["csv", "xlsx"]), counted=st.booleans())
def test_answers_follow_their_rows(order, suffix, counted):
    table = pl.concat([MEMBERS, STRANGER])[order]
    assert answered(SAVED / f"0.2-review.{suffix}", table.with_row_index("id") if counted else table) == ANSWERS


@pytest.mark.slow
@pytest.mark.parametrize("gone", range(8))
def test_an_answer_about_a_row_that_is_gone_is_refused(gone):
    with pytest.raises(likewise.LikewiseError, match=rf"row \d+ of .*review\.csv.* {gone}\b|'7' is not the id"):
        answered(SAVED / "0.2-review.csv", MEMBERS.filter(pl.int_range(8) != gone))


@pytest.mark.slow
def test_the_command_finds_the_rows_after_one_is_deleted(run, tmp_path):
    pl.concat([STRANGER, MEMBERS]).write_csv(source := tmp_path / "members.csv")
    run("duplicates", source, "--review", 30, "-o", path := tmp_path / "review.csv")
    review = pl.read_csv(path, infer_schema=False)
    is_zoe = pl.col("name").str.contains("Quist") & pl.col("other_name").str.contains("Quist")
    review.with_columns(label=pl.when(is_zoe).then(pl.lit("same"))).write_csv(path)
    MEMBERS.write_csv(source)
    sure = [row for row in run("duplicates", source, "--decisions", path).rows if row["probability"] == "1.0"]
    assert [(row["title"], row["other_title"]) for row in sure] == [("Zoë Quist", "Zoe Quist")]


@pytest.mark.slow
def test_each_table_of_a_match_may_change():
    left, right = MEMBERS[[0, 2, 4]], MEMBERS[[1, 3, 5, 6]].rename({"address": "street"})
    review = likewise.match(left, right, review=4).with_columns(label=pl.lit("no"))
    expected = answered(review, left, right)
    assert len(expected) > 1
    assert answered(review, left.reverse(), right) == answered(review, left, right.reverse()) == expected


@pytest.mark.parametrize("tool", ["spreadsheet", "pandas"])
def test_cells_that_another_program_rewrote_still_find_their_rows(tool):
    if tool == "pandas":
        review = pd.read_csv(SAVED / "0.2-review.csv")
    else:
        dates = pl.col("joined", "other_joined").str.to_date().dt.strftime("%-m/%-d/%Y")
        review = REVIEW.with_columns(dates, pl.col("fee", "other_fee").replace({"12.50": "12,5", "007": "7"}))
    assert answered(review, MEMBERS) == answered(review, MEMBERS.reverse()) == ANSWERS


@pytest.mark.parametrize(
    ("column", "cells"), [("day", ["2024-01-04", "2024-02-04", "2024-05-04"]), ("sum", ["-5", "5", "6"])]
)
def test_rows_that_differ_in_one_figure_are_told_apart(column, cells):
    rent = pl.DataFrame({"name": ["Acme Rent"] * 3, column: cells})
    shown = [cell.replace("2024-0", "").replace("-04", "/4/24") for cell in cells]
    review = [{"id": 0, "other_id": 1, "label": "yes", "name": "Acme Rent", "other_name": "Acme Rent"}]
    review[0] |= {column: shown[0], f"other_{column}": shown[1]}
    assert answered(review, rent.reverse(), by=column) == {(frozenset(cells[:2]), True)}
    with pytest.raises(likewise.LikewiseError, match="has changed"):
        answered(review, rent[1:])


def test_namesakes_are_refused_and_exact_copies_are_not():
    review = [{"id": 1, "other_id": 2, "label": "yes", "name": "Ann Reed", "other_name": "Anne Reed"}]
    copies = {"name": ["Ann Reed", "Anne Reed", "Ann Reed"], "town": ["York"] * 3}
    assert answered(review, copies) == {(frozenset(("Ann Reed", "Anne Reed")), True)}
    with pytest.raises(likewise.LikewiseError, match="same cells there as another row"):
        answered(review, copies | {"town": ["York", "York", "Hull"]})


@pytest.mark.slow
@pytest.mark.parametrize("ids", [range(8), [f"M{n}" for n in range(8)], range(0, 80, 10)])
def test_a_row_with_an_id_may_be_corrected(ids):
    table = MEMBERS.with_columns(id=pl.Series(list(ids)))
    review = likewise.Collection(table).duplicates(review=1).with_columns(label=pl.lit("no"))
    assert answered(review, table.with_columns(pl.col("address").str.to_uppercase())) == answered(review, table)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
@pytest.mark.parametrize("show", [(), ("name",)])
def test_the_pages_answers_follow_their_rows(tmp_path, suffix, show):
    path, ida, olaf = tmp_path / f"answers{suffix}", ("Ida Marsh", "Ida Marsch"), ("Olaf Brandt", "Olaf Brand")
    answer(page(MEMBERS, path, show), 0, 1).raise_for_status()
    # The same numbers now name two other rows.
    api = page(moved := MEMBERS[[2, 3, 4, 5, 6, 7, 1, 0]], path, show)
    answer(api, 0, 1, "no").raise_for_status()
    assert answered(path, MEMBERS) == answered(path, moved) == {(frozenset(ida), True), (frozenset(olaf), False)}
    answer(api, 6, 7, None, "undo").raise_for_status()
    assert answered(path, MEMBERS) == {(frozenset(olaf), False)}


def test_the_page_writes_no_hidden_cell_and_no_formula(tmp_path):
    path, table = Path(shutil.copy(SAVED / "0.2-review.csv", tmp_path)), pl.concat([MEMBERS, STRANGER])
    table[8, "name"] = "=1+1"
    answer(page(table, path, ("name",)), 7, 8, "no").raise_for_status()
    assert path.read_text("utf-8").splitlines()[-1] == "7,8,no,Rui Costa,'=1+1," + "(hidden)," * 8 + ",ann"
    assert answered(path, table.reverse()) == ANSWERS | {(frozenset(("Rui Costa", "=1+1")), False)}


@pytest.mark.slow
def test_a_pair_that_was_shown_before_the_table_changed_cannot_be_answered(tmp_path):
    pair = page(MEMBERS, path := tmp_path / "answers.csv").post("/api/review", json={}).json()["pair"]
    sent = {name: pair[name] for name in ("id", "other_id", "digest")}
    assert "Reload" in answer(page(pl.concat([STRANGER, MEMBERS]), path), **sent).json()["detail"]
    assert not path.exists()
    answer(page(MEMBERS, path), **sent).raise_for_status()


def test_the_page_refuses_a_workbook_whose_chart_it_would_lose(tmp_path):
    book = openpyxl.load_workbook(SAVED / "0.2-review.xlsx")
    book.active.add_chart(BarChart())
    book.save(path := tmp_path / "review.xlsx")
    with pytest.raises(likewise.LikewiseError, match="pictures or charts"):
        page(MEMBERS, path)


@pytest.mark.slow
def test_bare_row_numbers_get_a_notice_and_are_refused_once_rows_have_moved(run, tmp_path):
    path = Path(shutil.copy(SAVED / "0.2-page.csv", tmp_path))
    assert (
        "9 answers with row numbers and no cells"
        in run("duplicates", SAVED / "0.2-members.csv", "--decisions", path).err
    )
    answer(page(MEMBERS, path), 5, 7, "no").raise_for_status()
    with pytest.raises(likewise.LikewiseError, match="no cells"):
        answered(path, MEMBERS.reverse())


@pytest.mark.parametrize(
    "command", ["duplicates {0} --review 30", "match {0} {0} --review 3", "standardize {0}", "neighbors {0}"]
)
@pytest.mark.parametrize("name", ["0.2-review.csv", "0.2-review.xlsx", "0.2-page.csv"])
def test_no_result_overwrites_answers(run, tmp_path, command, name):
    path = Path(shutil.copy(SAVED / name, tmp_path))
    words = [word.format(SAVED / "0.2-members.csv") for word in command.split()]
    assert run(*words, "-o", path).refused("holds answers")
    assert path.read_bytes() == (SAVED / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Checked in May\n\nID;Other ID;Label\n0;1;ja\n".encode("utf-16")),
        ("a.csv", "id,other_id,score,correct\n0,1,0.9,y\n"),
        ("a.csv", 'id,other_id,label,name\n0,1,yes,"Ida\n'),
        ("a.jsonl", '{"id": 0, "other_id": 1, "label": null}\n{"id": 2, "other_id": 3, "label": false}\n'),
        ("a.txt", "id\tother_id\tlabel\n0\t1\tmaybe\n"),
    ],
)
def test_answers_are_known_in_any_form(run, write, name, content):
    form = ["--format", "csv"] * name.endswith("txt")
    assert run("neighbors", SAVED / "0.2-members.csv", "-o", write(name, content), *form).refused("holds answers")


def test_answers_on_a_later_sheet_are_kept(run, tmp_path):
    book = openpyxl.load_workbook(SAVED / "0.2-review.xlsx")
    book.create_sheet("empty", 0)
    book.create_sheet("towns", 0).append(["name", "town"])
    book.save(path := tmp_path / "review.xlsx")
    assert run("neighbors", SAVED / "0.2-members.csv", "-o", path).refused("holds answers")


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json", ".parquet"])
@pytest.mark.parametrize("options", [["--review", 3], ["--show", "label", "--min-score", 0.1]])
def test_a_result_with_no_answers_is_replaced(run, tmp_path, suffix, options):
    MEMBERS.with_columns(label=pl.lit("yes")).write_csv(source := tmp_path / "members.csv")
    for _ in range(2):
        assert run("duplicates", source, *options, "-o", tmp_path / f"result{suffix}").status == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("yes", "no"), [("match", "no match"), ("Same", "DIFFERENT"), ("t", "f"), ("1.0", "0"), ("duplicate", "distinct")]
)
def test_evaluate_and_decisions_read_the_same_labels(yes, no):
    def labelled(*labels):
        return [{"id": 2 * n, "other_id": 2 * n + 1, "label": label} for n, label in enumerate(labels)]

    members = likewise.Collection(MEMBERS)
    assert answered(labelled(yes, "skip", no), MEMBERS) == answered(labelled("yes", None, "no"), MEMBERS)
    assert members.evaluate(pairs=labelled(yes, "skip", no)).equals(members.evaluate(pairs=labelled("yes", None, "no")))
    for job in (lambda rows: members.evaluate(pairs=rows), lambda rows: members.duplicates(decisions=rows)):
        with pytest.raises(likewise.LikewiseError, match="'yse' in row 2 of the table is neither"):
            job(labelled(no, "yse"))
