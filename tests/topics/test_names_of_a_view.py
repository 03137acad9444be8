"""A view's topics are named by what it shows, and by nothing else. The rows are made up."""

import numpy as np
import pytest
from fastapi.testclient import TestClient

from likewise import Collection
from likewise.server.app import create_app
from likewise.server.guard import Access

WORDS = [("sea", "storm", "ship", "sail"), ("desert", "camel", "sand", "dune"), ("opera", "violin", "tenor", "aria")]
RNG = np.random.default_rng(0)
ROWS = {
    "title": [f"T{n}" for n in range(90)],
    "body": [" ".join(RNG.choice(WORDS[n % 3], 6)) for n in range(90)],
    "label": [WORDS[n % 3][0] for n in range(90)],
    "notes": [f"secret{WORDS[n % 3][1]} secret{WORDS[n % 3][2]}" for n in range(90)],
}


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"text": "body+notes"}, "body"),
        ({"tags": "label+notes"}, "label"),
        ({"text": "title+notes"}, "body"),
        ({"text": "notes"}, "body"),
    ],
)
def test_the_shown_columns_name_the_topics(fields, shown):
    whole = Collection(ROWS, title="title", **fields)
    view = whole.with_columns(["title", shown], compare_hidden="notes")
    found = view.topics()
    assert found["topic"].equals(whole.topics()["topic"])
    for row, name in enumerate(found["name"]):
        assert set(name.replace(",", "").split()) <= set(WORDS[row % 3])


def test_the_map_quotes_the_shown_part_of_a_joined_text():
    view = Collection(ROWS, title="title", text="body+notes").with_columns(["title", "body"], compare_hidden="notes")
    answer = TestClient(create_app(lambda: view, "rows", Access()), base_url="http://localhost").get("/api/map")
    assert answer.json()["points"]["text"] == ROWS["body"] and "secret" not in answer.text
