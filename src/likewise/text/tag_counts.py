"""Count tags: those in lists, and those that a free text names."""

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.text.counts import Counts, numbered
from likewise.text.words import fold

_LONGEST_TAG = 5  # in words, for a query to name it


def _tag_key(tag: str, language: str) -> str:
    """One spelling for tags that differ in case or spacing, or in the full stop that ends a list."""
    key = " ".join(fold(tag, language).split())
    return key.removesuffix(".") if key[-2:-1].isalpha() and key.count(".") == 1 else key


def count_tags(lists: pl.Series, language: str = "none") -> Counts:
    """The tags of each list."""
    found = lists.explode().drop_nulls()
    tags, numbers = numbered(found)
    keys = pl.Series([_tag_key(tag, language) for tag in tags.to_list()], dtype=pl.String)
    return Counts.of_terms(keys.gather(numbers), lists.list.len().to_numpy())


def named_tags(texts: pl.Series, known: pl.Series, language: str = "none") -> tuple[Counts, Array]:
    """The known tags that each text names, and the share of its words that name them.

    A tag within a longer one does not count: 'science fiction' does not name 'science'.
    """
    named, coverage = [], []
    for text in texts.fill_null("").to_list():
        words = _tag_key(text, language).split()
        spans = [(at, at + n) for n in range(_LONGEST_TAG, 0, -1) for at in range(len(words) - n + 1)]
        runs = {(bare, start, stop) for start, stop in spans for bare in _spellings(" ".join(words[start:stop]))}
        tags = set(known.filter(known.is_in([run for run, _, _ in runs])))
        found: list[str] = []
        covered: set[int] = set()
        for run, start, stop in sorted(runs, key=lambda run: (run[1] - run[2], run[1], -len(run[0]))):
            if run in tags and not covered.issuperset(range(start, stop)):
                found.append(run)
                covered.update(range(start, stop))
        named.append(found)
        coverage.append(len(covered) / max(len(words), 1))
    found_tags = pl.Series([tag for found in named for tag in found], dtype=pl.String)
    return Counts.of_terms(found_tags, np.array([len(found) for found in named], np.int64)), np.array(coverage)


def _spellings(run: str) -> set[str]:
    return {run, run.strip(".,;:!?()\"'")}
