"""Find the words that one value has and another lacks. A rare one, such as a model code, names another thing."""

import numpy as np
import polars as pl

from likewise.arrays import Array, column_sums
from likewise.compiled import kernel
from likewise.text.counts import Counts

_GRAM = 3
# A word is missing from a value that has the first share of its trigrams, and is there from the second share on.
# One wrong letter leaves the same word, but one wrong digit makes another code.
_OF_A_WORD, _OF_A_CODE = (0.3, 0.8), (0.55, 0.85)


class Words:
    """The words of a column's distinct values. Rarity runs from 0 to 1, for a word that only one or two values have."""

    def __init__(self, values: pl.Series) -> None:
        lists = values.str.extract_all(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\w.]--[\p{Han}\p{Hiragana}\p{Katakana}]]+")
        words = Counts.of_terms(lists.explode().drop_nulls(), lists.list.len().to_numpy())
        sizes = words.terms.str.len_chars()
        padded = pl.DataFrame({"word": "_" + words.terms + "_", "size": sizes}).with_columns(at=pl.int_ranges("size"))
        grams = padded.explode("at").select(pl.col("word").str.slice("at", _GRAM)).to_series()
        self._words, self._grams = words.matrix, Counts.of_terms(grams, sizes.to_numpy()).matrix
        others = np.maximum(column_sums(words.matrix, weighted=False) - 1, 1)
        self._rarity = 1 - np.log(others) / np.log(len(values) + 1)
        self._bounds = np.where(words.terms.str.contains(r"\d").to_numpy()[:, None], _OF_A_CODE, _OF_A_WORD)

    def compare(self, first: Array, second: Array) -> tuple[Array, Array]:
        """For each side of each pair: the rarity of its rarest word that the other lacks, and the sum of the others."""
        lists = self._words.indptr, self._words.indices, self._grams.indptr, self._grams.indices
        found = [
            _covered(*lists, self._rarity, self._bounds, self._grams.shape[1], own, other)
            for own, other in ((first, second), (second, first))
        ]
        return np.array([own[0] for own in found]), np.array([own[1] for own in found])


@kernel
def _covered(
    word_starts: Array,
    words: Array,
    gram_starts: Array,
    grams: Array,
    rarity: Array,
    bounds: Array,
    gram_count: int,
    values: Array,
    others: Array,
) -> Array:
    """A trigram is marked with the last of `others` that has it."""
    found, marks = np.zeros((2, len(values)), np.float32), np.full(gram_count, -1, np.int32)
    for pair in range(len(values)):
        value, other = values[pair], others[pair]
        is_marked = pair > 0 and other == others[pair - 1]
        for at in range(word_starts[other], word_starts[other if is_marked else other + 1]):
            for place in range(gram_starts[words[at]], gram_starts[words[at] + 1]):
                marks[grams[place]] = other
        for at in range(word_starts[value], word_starts[value + 1]):
            word, count = words[at], 0
            for place in range(gram_starts[word], gram_starts[word + 1]):
                count += marks[grams[place]] == other
            share = count / (gram_starts[word + 1] - gram_starts[word])
            there = min(max((share - bounds[word, 0]) / (bounds[word, 1] - bounds[word, 0]), 0.0), 1.0)
            found[0, pair] = max(found[0, pair], rarity[word] * (1 - there))
            found[1, pair] += rarity[word] * there
    return found
