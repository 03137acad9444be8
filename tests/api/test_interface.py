"""The public interface is typed and documented, and speaks in the caller's terms."""

import doctest
import inspect
import re
import runpy
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import httpx
import pytest

import likewise
from likewise.keywords import declared
from likewise.options import Comparing
from likewise.settings import ROLES, Settings

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
REFRESH = runpy.run_path(str(ROOT / "docs" / "refresh.py"))
PUBLIC = {name: member for name, member in REFRESH["public_names"]() if callable(member)}
NEVER_RAISE = {f"Collection.{name}" for name in ("is_current", "mark", "prepare", "tags")} | {
    "Vectorizer",
    "Vectorizer.get_params",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_each_parameter_is_documented_and_each_example_is_right(name, films, monkeypatch):
    member = PUBLIC[name]
    text = REFRESH["docstring"](member)
    assert [
        each for each in inspect.signature(member).parameters if not re.search(rf"\b{each}\b", "self " + text)
    ] == []
    monkeypatch.chdir(ROOT)
    names = {each: getattr(likewise, each) for each in likewise.__all__} | {"films": films}
    assert not doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, names, name, None, 0)).failed


@pytest.mark.parametrize("name", PUBLIC)
def test_each_docstring_has_a_summary_and_says_what_is_returned_and_raised(name):
    member = PUBLIC[name]
    text = REFRESH["docstring"](member)
    returns = not inspect.isclass(member) and inspect.signature(member).return_annotation not in (None, "None")
    expected = ["Args"] * ("Args:" in text) + ["Returns"] * returns + ["Raises"] * (name not in NEVER_RAISE)
    assert re.findall(r"^(Args|Returns|Raises):", text, re.MULTILINE) == expected
    assert text.partition("\n")[0].endswith(".")


def test_settings_hold_just_the_declared_options():
    assert {field.name for field in fields(Settings)} - {"fields"} == set(declared(Comparing)) - set(ROLES)


def test_a_type_checker_knows_keywords_and_results(write):
    pytest.importorskip("mypy")
    script = write(
        "script.py",
        "import likewise\n"
        "films = likewise.Collection('films.csv', text='plot')\n"
        "reveal_type(films.similar('Alien', k=3))\n"
        "reveal_type(films.neighbors(stream=True))\n"
        "reveal_type(likewise.match('a.csv', 'b.csv', one_to_one=True))\n"
        "films.similar('Alien', min_scor=0.5)\n"
        "likewise.Collection('films.csv', min_df='two')\n"
        "likewise.Collection('films.csv', measure='char')\n"
        "likewise.Vectorizer(tf='raw')\n"
        "likewise.top_k([[1.0]], device='gpu')\n"
        "films.standardize(canonical='last')\n"
        "reveal_type(films.match('b.csv'))\n",
    )
    lines = subprocess.run([sys.executable, "-m", "mypy", script], capture_output=True, text=True, cwd=ROOT).stdout
    assert re.findall(r'Revealed type is "(?:\w+\.)*(\w+)', lines) == [
        "DataFrame",
        "Iterator",
        "DataFrame",
        "DataFrame",
    ]
    assert set(re.findall(r"script.py:(\d+): error", lines)) == {"6", "7", "8", "9", "10", "11"}


def test_an_error_speaks_in_the_terms_of_its_interface(run, films, films_csv, serve):
    assert run("similar", films_csv).refused("with --to, or words with --query")
    with pytest.raises(likewise.LikewiseError, match="with `to`, or words with `query`"):
        films.similar()
    assert "`query`" in httpx.get(serve(films_csv) + "/api/similar").json()["detail"]


def test_inferred_roles_are_given_as_keywords(caplog):
    likewise.Collection([{"plot": "a storm at sea in the dark", "genres": "Drama", "cast": "Ann Lee"}])
    assert 'text="plot", tags=["genres", "cast"]' in caplog.text


def test_field_weights_have_one_name(run, films, films_csv, serve):
    expected = films.similar("Alien", weights={"year": 0})["score"].to_list()
    ran = run("similar", films_csv, "--to", "Alien", "--weights", "year:0")
    answer = httpx.get(serve(films_csv) + "/api/similar?to=Alien&weights=year:0").json()["results"]
    assert [float(score) for score in ran.column("score")] == [item["score"] for item in answer] == expected
    assert expected != films.similar("Alien")["score"].to_list()


def test_a_new_measure_is_one_file_and_two_lines(tmp_path, write):
    package = Path(shutil.copytree(Path(likewise.__file__).parent, tmp_path / "likewise"))
    code = re.search(r"```py\n([^`]*class (\w+)\(TextField\)[^`]*)```", (ROOT / "docs/architecture.md").read_text())
    write("likewise/fields/initials.py", code[1])
    for name, before, added in (
        ("options.py", "Measure = Literal[", '"initials", '),
        ("fields/__init__.py", "_CLASSES = {", f'"initials": "initials:{code[2]}",'),
    ):
        (package / name).write_text((package / name).read_text("utf-8").replace(before, before + added), "utf-8")
    write("a.txt", "red fox\nblue hen\n")
    for command in ("index create a.txt --measure initials -o a.likewise", "similar a.likewise --query rich --why"):
        done = subprocess.run(
            [sys.executable, "-m", "likewise", *command.split()], cwd=tmp_path, capture_output=True, text=True
        )
    assert "\n1,0,0.707106781," in done.stdout
