"""The public functions that need no `Collection`: two texts, or two tables."""

from typing import Any

import polars as pl

from likewise.api.arguments import settings_of
from likewise.api.collection import Collection, as_table, matched
from likewise.errors import LikewiseError
from likewise.io.read.objects import is_pandas, original_ids, to_pandas
from likewise.io.read.sources import read_table
from likewise.parallel import check_not_forked
from likewise.settings import as_tuple
from likewise.values.columns import find_column
from likewise.values.frames import column_of


def compare(a: str, b: str, *, background: Any = None, **options: Any) -> float:
    """How alike two texts are, from 0 to 1. `background` is a source or `Collection` to take frequencies from."""
    if not (isinstance(a, str) and isinstance(b, str)):
        raise LikewiseError("compare takes two texts. For vectors use likewise.cosine, and for many compare_pairs.")
    return float(compare_pairs([(a, b)], background=background, **options)["score"][0])


def compare_pairs(pairs: Any, *, background: Any = None, why: bool = False, **options: Any) -> Any:
    """The score of each pair in a list of (text, text), or in a source; `text=` names a source's two columns."""
    from likewise.jobs import compare as job

    check_not_forked()
    if isinstance(pairs, list) and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        frame = pl.DataFrame([column_of(name, [pair[side] for pair in pairs]) for side, name in enumerate("ab")])
        first, second = frame
    else:
        frame = read_table(pairs, settings_of(options))
        # With a background, two names are the pair's columns, and any other number are the background's.
        text = as_tuple(options.pop("text")) if len(as_tuple(options.get("text"))) == 2 else ()
        first, second = job.text_pairs(frame, text)
    if background is not None and not isinstance(background, Collection):
        background = Collection(background, **options)
    elif background is not None and any(value is not None for value in options.values()):
        raise LikewiseError("A Collection as background brings its own options. Give them when you make it.")
    scores = job.compare(
        first, second, None if background is None else background._held.corpus, settings_of(options), why
    )
    if name := find_column("id", frame.columns):
        scores = scores.insert_column(0, frame[name].alias("id"))
    if not is_pandas(pairs):
        return scores
    return to_pandas(scores, {"id": original_ids(pairs, scores["id"])} if name else None)


def match(left: Any, right: Any, **options: Any) -> Any:
    """The best right rows for each left row: id, rank, other_id, score, margin, mutual.

    It takes `k` (1), `min_score`, `one_to_one`, `same`, `different`, `within`, `why`, `show`, and the options of
    `Collection`, where a column may be named as 'left=right'. Instead of the matches, `histogram=True` gives the
    spread of the best scores, and `pairs` of known matches give precision and recall by threshold.
    """
    from likewise.backends.matching import match

    return matched(match(as_table(left), as_table(right), **options), left, right)
