"""Find titles by some of their words, in any order, with slips of spelling and with 2 for II."""

import numpy as np
import polars as pl

from likewise.arrays import Array

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_SPELLED = "one two three four five six seven eight nine ten eleven twelve"
DIGITS = {word: str(number) for words in (_ROMAN, _SPELLED) for number, word in enumerate(words.split(), 1)}
_MOST_WORDS = 20
_LETTERS_FOR_A_SLIP, _MOST_SLIPS = 4, 2


class TitleWords:
    """Takes each item's `title_key`."""

    def __init__(self, keys: pl.Series) -> None:
        pairs = keys.str.split(" ").to_frame("word").with_row_index("row").explode("word").drop_nulls()
        self._rows = pairs.group_by("word", maintain_order=True).agg("row")
        self._lengths = keys.str.len_chars().fill_null(0).to_numpy()

    def holding(self, key: str, *, slips: bool) -> list[int]:
        """The items with every word of the key, whose last may be unfinished. Fewest slips first, then shortest."""
        words = key.split()
        if not 0 < len(words) <= _MOST_WORDS:
            return []
        costs = np.sum([self._costs(word, slips, place == len(words)) for place, word in enumerate(words, 1)], axis=0)
        found = np.flatnonzero(np.isfinite(costs))
        return list(found[np.lexsort((self._lengths[found], costs[found]))].tolist())

    def _costs(self, word: str, slips: bool, is_last: bool) -> Array:
        """For each item, the slips between this word and the nearest in its title; infinite if there are too many."""
        from rapidfuzz import distance, process

        known = self._rows["word"]
        costs = np.where(known.replace(DIGITS) == DIGITS.get(word, word), 0, np.inf)
        if is_last and not word.isdigit():
            costs = np.minimum(costs, np.where(known.str.starts_with(word), 0.5, np.inf))
        if slips and word.isalpha() and (most := min(len(word) // _LETTERS_FOR_A_SLIP, _MOST_SLIPS)):
            edits = process.cdist([word], known.to_list(), scorer=distance.OSA.distance, score_cutoff=most)[0]
            costs = np.minimum(costs, np.where(edits <= most, edits, np.inf))
        near = self._rows.with_columns(cost=costs).filter(np.isfinite(costs)).explode("row").drop_nulls()
        by_item = np.full(len(self._lengths), np.inf)
        np.minimum.at(by_item, near["row"].to_numpy(), near["cost"].to_numpy())
        return by_item
