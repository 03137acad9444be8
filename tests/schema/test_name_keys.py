import polars as pl
import pytest

from likewise.schema.name_keys import name_keys
from likewise.values.columns import find_column, first_column


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Smith & Sons Ltd.", "smith sons"),
        ("SMITH AND SONS", "smith sons"),
        ("Müller GmbH & Co. KG", "muller"),
        ("L’Oréal S.A.", "l oreal"),
        ("McDonald's", "mcdonalds"),
        ("Fiat SpA", "fiat"),
        ("Day Spa", "day spa"),
        (" ?! ", "?!"),
        (None, None),
    ],
)
def test_a_name_has_one_key(name, key):
    assert name_keys(pl.Series([name], dtype=pl.String)).to_list() == [key]


def test_columns_are_found_whatever_their_case_spacing_and_punctuation():
    frame = pl.DataFrame({"User-ID": [1], "price %": [2], "a2": [3]})
    assert find_column("userId", frame.columns) == first_column(frame, ["user", "user_id"]).name == "User-ID"
    assert find_column("price", frame.columns) is None
    assert find_column("a:2", frame.columns) is None
