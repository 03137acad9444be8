"""An option that a job would ignore is an error, in every interface."""

import pytest
import typer
from fastapi.testclient import TestClient

import likewise
from likewise.cli.main import COMMANDS, app
from likewise.combinations import RULES
from likewise.server.app import create_app
from likewise.server.guard import Access

TEXTS = ["storm at sea", "desert road", "Storm at sea!"]


@pytest.mark.parametrize("job", COMMANDS)
def test_the_rules_name_only_options_of_their_command(job):
    known = {each.name for each in typer.main.get_command(app).commands[job.replace("_", "-")].params}
    known |= {"pairs"} if job == "match" else set()  # only Python has it
    assert {term.partition("=")[0] for rule in RULES.get(job, ()) for term in " ".join(rule).split()} <= known


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("duplicates a --why --unique", "--why has no effect with --unique"),
        ("duplicates a --why --histogram", "--why has no effect with --histogram"),
        ("duplicates a --show x --unique", "--show has no effect with --unique"),
        ("duplicates a --replace", "--replace has no effect without --new"),
        ("duplicates a --keep last", "--keep has no effect without --groups or --unique"),
        ("duplicates a --histogram --min-score 0", "--min-score has no effect with --histogram"),
        ("match a b --one-to-one -k 2", "-k has no effect with --one-to-one"),
        ("match a b --review 5 --min-score 0.5", "--review has no effect with --min-score"),
        ("neighbors a --approximate --device CUDA", "--approximate has no effect with --device cuda"),
        ("neighbors a --recall 0.9", "--recall has no effect without --approximate"),
        ("search a sea --idf none", "--idf has no effect without --measure context"),
        ("search a sea --measure soft", "--measure soft has no effect on search"),
        ("standardize a --measure tfidf", "--measure has no effect without --min-score"),
        ("passages a --summary --excerpts", "--excerpts has no effect with --summary"),
        ("topics a --show x -o map.html", "--show has no effect with --output FILE.html"),
        ("evaluate a --label x --one-to-one", "--one-to-one has no effect without a second table"),
        ("compare a b --id x", "--id has no effect without --background"),
        ("weights a --wide tf --show x", "--show has no effect with --wide"),
        ("serve a --public", "--public has no effect without --host"),
    ],
)
def test_the_command_refuses_before_it_reads_anything(run, command, message):
    assert run(*command.split()).refused(f"Error: {message}.")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: likewise.Collection(TEXTS).duplicates(0.5, histogram=True), "`min_score` .* with `histogram`"),
        (lambda: likewise.Collection(TEXTS).duplicates(unique="mask", why=True), "`why` .* with `unique`"),
        (lambda: likewise.match(TEXTS, TEXTS, k=None, review=3), "`review` .* with `k`"),
        (lambda: likewise.compare("a", "b", sheet=2), r"`sheet` has no effect without `background`\.$"),
        (lambda: likewise.top_k([[1.0]], approximate=True, device="cuda"), 'with `device="cuda"`'),
    ],
)
def test_python_refuses_in_its_own_terms(call, message):
    with pytest.raises(likewise.LikewiseError, match=message):
        call()


@pytest.mark.parametrize("route", ["duplicates?review=3&why=true", "topics?summary=true&show=text"])
def test_the_service_refuses(route):
    client = TestClient(create_app(lambda: likewise.Collection(TEXTS), "texts", Access()), "http://localhost")
    answer = client.get(f"/api/{route}")
    assert answer.status_code == 400 and "has no effect with" in answer.json()["detail"]


def test_a_default_value_counts_as_not_given():
    assert len(likewise.Collection(TEXTS).duplicates(0.9, unique=True, why=False, show=[], keep=None)) == 2
    assert len(likewise.match(TEXTS, TEXTS, min_score=0.5, one_to_one=True, k=1)) == 3


def test_a_method_does_not_refuse_the_settings_of_its_collection():
    collection = likewise.Collection(TEXTS, tf="binary", idf="none")
    assert collection.search("road")["id"].to_list() == [1]
    assert len(collection.standardize()) == 3
