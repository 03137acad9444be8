"""A pandas result with a row for each item has the frame's index."""

import pandas as pd
import pytest

import likewise

TEXTS = ["sea storm", "calm sea", "desert road", "long road", "sea storm"]
JOBS = {
    "topics": lambda frame: likewise.Collection(frame).topics(),
    "few columns": lambda frame: likewise.Collection(frame, keep=[]).topics(),
    "view": lambda frame: likewise.Collection(frame).with_columns(list(frame)).topics(),
    "mask": lambda frame: likewise.Collection(frame).duplicates(0.9, unique="mask"),
    "mask of new rows": lambda frame: likewise.Collection(
        pd.DataFrame({"text": TEXTS[:1] * 5}, index=range(20, 25))
    ).duplicates(0.9, unique="mask", new=frame[["text"]]),
    "standardize": lambda frame: likewise.Collection(frame).standardize(),
    "neighbors": lambda frame: likewise.Collection(frame).neighbors(k=1),
    "weights": lambda frame: likewise.Collection(frame).weights(k=1),
    "match": lambda frame: likewise.match(frame, pd.DataFrame({"text": ["sea storm", "opera"]}), min_score=0.9),
    "decided": lambda frame: likewise.Collection(frame).match(pd.DataFrame({"text": ["sea storm", "opera"]})),
    "compare_pairs": lambda frame: likewise.compare_pairs(frame.assign(other="sea"), text=["text", "other"]),
}


@pytest.mark.slow
@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
@pytest.mark.parametrize("ids", [{}, {"id": list("edcba")}], ids=["row numbers", "ids"])
@pytest.mark.parametrize(
    "index", [[9, 4, 7, 0, 2], [1, 1, 1, 0, 0], pd.MultiIndex.from_arrays([[5] * 5, list("vwxyz")])]
)
def test_a_result_can_be_assigned(job, ids, index):
    plain = pd.DataFrame({"text": TEXTS} | ids)
    frame, expected = plain.set_axis(index), job(plain)
    name = expected.columns[-1]
    pd.testing.assert_series_equal(
        frame.assign(new=job(frame)[name])["new"], expected[name].set_axis(index), check_names=False
    )


def test_a_result_still_merges_by_an_id_that_was_the_index():
    frame = pd.DataFrame({"text": TEXTS}, index=pd.Index(list("edcba"), name="id"))
    topics = likewise.Collection(frame).topics()
    assert topics.index.tolist() == frame.merge(topics, on="id")["id"].tolist() == list("edcba")


def test_other_results_count_from_zero():
    items = likewise.Collection(pd.DataFrame({"text": ["sea storm", "calm sea"]}, index=[7, 9]))
    assert items.search("sea").index.tolist() == [0, 1]
    assert items.topics(summary=True).index[0] == 0
