"""How much of a review is settled, and when one may stop. The rows are model-written."""

from itertools import cycle, product
from operator import add

import polars as pl
import pytest

import likewise
from likewise.api.reviewing import as_option, matching, merging
from likewise.linkage.review.standing import RECENT

pytestmark = pytest.mark.slow

PLACES = "Oak Harbour Castle Meadow River Station Market Bridge Abbey Forest Garden Summit Valley Quarry Beacon".split()  # noqa: SIM905
SHOPS = [f"{place} {trade}" for place, trade in product(PLACES, ("Bakery", "Books", "Cycles", "Dental", "Florist"))]
LEFT = pl.DataFrame({"name": SHOPS})
RIGHT = pl.DataFrame({"name": list(map(add, SHOPS, cycle([" and Sons", " of the North", ""])))})


def test_one_may_stop_once_answers_no_longer_change_other_pairs():
    review, answers, seen = merging([pl.concat([LEFT, RIGHT])], {}).review, {}, []
    for _ in range(4 * RECENT + 1):
        seen.append(review.standing(decisions := review.decisions(answers)))
        row, other = review.question(decisions).pair
        answers[row, other] = other == row + len(SHOPS)
    assert [own.changed for own in seen[:RECENT]] == [None] * RECENT
    assert not any(own.may_stop for own in seen[:RECENT])
    assert any(own.changed and not own.may_stop for own in seen)
    assert (seen[-1].changed, seen[-1].may_stop) == (0, True)
    assert seen[-1].result == len(likewise.merge(pl.concat([LEFT, RIGHT]), **as_option(review, decisions)))


def test_a_row_with_a_confirmed_partner_is_settled():
    review = matching(LEFT, RIGHT, {}).review
    assert review.standing(review.decisions({})).result == likewise.match(LEFT, RIGHT)["other_id"].count()
    every = review.standing(review.decisions({(row, row + len(SHOPS)): True for row in range(len(SHOPS))}))
    assert (every.rows, every.settled, every.result, every.may_stop) == (len(SHOPS),) * 3 + (True,)
