"""Count tags: those in lists, and those that a free text names."""

from collections.abc import Callable, Container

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
    """The known tags that each text names, and the share of its words that name them."""
    named = [tags_in(text, lambda runs: set(known.filter(known.is_in(runs))), language) for text in texts.fill_null("")]
    return Counts.of_lists([found for found, _ in named]), np.array([share for _, share in named])


def tags_in(text: str, tags_among: Callable[[list[str]], Container[str]], language: str) -> tuple[list[str], float]:
    """As `named_tags` for one text. A tag within a longer one does not count: 'science fiction' names no 'science'."""
    words = _tag_key(text, language).split()
    spans = [(at, at + n) for n in range(_LONGEST_TAG, 0, -1) for at in range(len(words) - n + 1)]
    runs = [(bare, start, stop) for start, stop in spans for bare in _spellings(" ".join(words[start:stop]))]
    tags, found, covered = tags_among([run for run, _, _ in runs]), [], set[int]()
    for run, start, stop in runs:
        if run in tags and not covered.issuperset(range(start, stop)):
            found.append(run)
            covered.update(range(start, stop))
    return found, len(covered) / max(len(words), 1)


def _spellings(run: str) -> tuple[str, str]:
    return run, run.strip(".,;:!?()\"'")
