from typing import Any, Unpack, overload

import polars as pl

from likewise import options as o
from likewise.api.base import Items, PandasLike, PandasTable, as_callers, corpus_or_source, index_of, with_index
from likewise.api.signatures import public
from likewise.backends.opening import Scale, open_source
from likewise.corpus.reading import read_settings
from likewise.errors import LikewiseError
from likewise.io.read.sources import read_table
from likewise.keywords import as_tuple
from likewise.values.columns import find_column
from likewise.values.frames import column_of


@public
def compare(a: str, b: str, *, background: o.Background = None, **options: Unpack[o.Comparing]) -> float:
    """Score two texts.

    >>> compare("running dogs", "runs dog")
    1.0

    Args:
        a: One text.
        b: The other text.

    Returns: The score, from 0 to 1.
    Raises: `LikewiseError` if `a` or `b` is not a string.
    """
    if not (isinstance(a, str) and isinstance(b, str)):
        raise LikewiseError("compare takes two texts. For vectors use likewise.cosine, and for many compare_pairs.")
    return float(compare_pairs([(a, b)], background=background, **options)["score"][0])


@overload
def compare_pairs(pairs: PandasLike, **options: Unpack[o.ComparePairs]) -> PandasTable: ...
@overload
def compare_pairs(pairs: o.Source, **options: Unpack[o.ComparePairs]) -> pl.DataFrame: ...
@public
def compare_pairs(pairs: o.Source | PandasLike, **options: Unpack[o.ComparePairs]) -> Any:
    """Score many pairs of texts.

    >>> compare_pairs([("red fox", "red fox"), ("red fox", "blue hen")])["score"].to_list()
    [1.0, 0.0]

    Args:
        pairs: A list of (text, text), or a source. Two names in `text` choose a source's columns.

    Returns: A table with a row for each pair: id, if the source has ids, and score.
    Raises: `LikewiseError` if it is not clear which two columns hold the texts.
    """
    from likewise.similarity import compare as job

    if isinstance(pairs, list) and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        frame = pl.DataFrame([column_of(name, [pair[side] for pair in pairs]) for side, name in enumerate("ab")])
        first, second = frame
    else:
        frame = read_table(pairs, read_settings(options))
        # With a background, two names are the pair's columns, and any other number are the background's.
        named = as_tuple(options.pop("text")) if len(as_tuple(options.get("text"))) == 2 else ()
        first, second = job.text_pairs(frame, named)
    background, settings, corpus = options.get("background"), read_settings(options), None
    if isinstance(background, Items):
        if settings.given():
            raise LikewiseError("A Collection as background brings its own options. Give them when you make it.")
        corpus = corpus_or_source(background, whole=False)
    elif background is not None:
        corpus = open_source(background, settings, Scale()).corpus
    scores = job.compare(first, second, corpus, settings, options.get("why", False))
    if name := find_column("id", frame.columns):
        scores = scores.insert_column(0, frame[name].alias("id"))
    return with_index(as_callers(scores, pairs, {"id": pairs}), index_of(pairs))
