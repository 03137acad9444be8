"""Roles and weights for catalogues whose column names say little. The rows are model-written."""

import numpy as np
import pytest

from likewise import Collection

JIRA = """Summary,Issue key,Project name,Description,Labels,Labels
Login fails,WEB-1,Shop,The login page shows an error after the password is typed,auth,urgent
Slow cart,WEB-2,Shop,Adding an item to the cart takes more than ten seconds,speed,cart
Logout hangs,WEB-3,Shop,The page never finishes loading after a click on logout,auth,speed
Empty cart,WEB-4,Shop,The cart loses all its items when the page is reloaded,cart,urgent
"""


def test_a_tracker_export(write):
    roles = Collection(write("a.csv", JIRA)).roles
    assert roles.as_options() == "--id 'Issue key' --title Summary --text Description --tags Labels+Labels_2"


@pytest.mark.parametrize(
    "table",
    [
        "Titel;Beschreibung\nDer Sturm;Ein Schiff gerät auf See in Not\nDie Wüste;Eine Frau reist durch den Sand",
        "施設,説明\n中央図書館,市内で最も大きな図書館で学習室もあります\n市民体育館,屋内プールとテニスコートを備えた運動施設です",
    ],
)
def test_the_title_comes_from_the_values(write, table):
    assert Collection(write("a.csv", table)).roles.title == table[:5].split(",")[0]


def test_rows_that_continue_a_product_get_a_hint(run, write):
    source = write("a.csv", "Handle,Title,Size\nred-cap,Red cap,S\nred-cap,,M\nblue-cap,Blue cap,S\n")
    assert "--merge-by Handle" in run("neighbors", source).err


def test_many_broad_fields_weigh_no_more_than_two():
    rng = np.random.default_rng(0)
    table = {"text": [f"w{n} x{n} y{n}" for n in range(400)]} | {n: rng.choice([*"pqrstu"], 400) for n in "abcd"}

    def broad_weight(tags):
        fields = Collection(table, text="text", tags=[*tags]).fields
        return sum(fields[name] for name in tags)

    assert broad_weight("abcd") < broad_weight("ab")


def test_the_full_stop_after_a_list_is_no_part_of_its_last_tag():
    assert Collection({"genres": ["Crime, Drama.", "Drama, Crime."]}, tags="genres").matrix()[0, 1] == 1
