"""Find the sentences of a passage that have a counterpart in its other side.

A passage may span text of the author's own: a clause that was put in, or all that a summary left out. That text is not
marked, and is no part of a share.
"""

import numpy as np
import polars as pl

from likewise.alignment.wording import Documents
from likewise.arrays import Array, Sparse, ranges, runs_matrix

_ENOUGH = 0.5  # of a sentence's words
_SAME_WORDS = 0.7  # a score, for the measures that compare only words
_SIDES = ("row", "other")


def with_gaps(wording: Documents, chains: pl.DataFrame, seeds: pl.DataFrame, paraphrase: float | None) -> pl.DataFrame:
    """The chains with `row_gaps` and `other_gaps`: the sentences of each side that have no counterpart."""
    chains = chains.with_row_index("chain")
    sides = [_sentences(wording, chains, seeds, paraphrase, *names) for names in (_SIDES, _SIDES[::-1])]
    for side, own, others in zip(_SIDES, sides, sides[::-1], strict=True):
        # A sentence also counts if enough of it went into the sentences that are most like it, as into a summary.
        taken = others.filter("is_found").group_by("chain", sentence="partner").agg(taken=pl.sum("words"))
        gaps = own.remove("is_found").join(taken, on=["chain", "sentence"], how="left")
        gaps = gaps.filter(pl.col("taken").fill_null(0) < _ENOUGH * pl.col("words"))
        gaps = gaps.group_by("chain").agg(pl.col("sentence").sort().alias(f"{side}_gaps"))
        chains = chains.join(gaps, on="chain", how="left", maintain_order="left")
    return chains.drop("chain").with_columns(pl.col("row_gaps", "other_gaps").fill_null([]))


def _sentences(
    wording: Documents, chains: pl.DataFrame, seeds: pl.DataFrame, paraphrase: float | None, side: str, other: str
) -> pl.DataFrame:
    """chain, sentence, partner, words and is_found, for each sentence of one side. Its partner is the most like it."""
    starts, stops, other_starts, other_stops = (
        chains[name].to_numpy() for name in (side, f"{side}_end", other, f"{other}_end")
    )
    numbers, own = np.repeat(np.arange(len(chains)), stops - starts), ranges(starts, stops)
    table = chains.select("chain", "pair", first=other, stop=f"{other}_end")[numbers].with_columns(sentence=own)
    best = (
        table.join(
            seeds.select("pair", "score", sentence=pl.col(side).cast(int), partner=other), on=["pair", "sentence"]
        )
        .filter(pl.col("partner").is_between("first", "stop", closed="left"))
        .sort("score", "partner")
        .group_by("chain", "sentence")
        .agg(pl.last("partner").cast(int), pl.last("score"))
    )
    table = table.join(best, on=["chain", "sentence"], how="left", maintain_order="left")
    # The partner's neighbours count too, since a writer may split or join sentences.
    near = table.select(
        (pl.col("partner") - 1).clip("first").fill_null(0).alias("start"),
        (pl.col("partner") + 2).clip(None, "stop").fill_null(0).alias("stop"),
    )
    size, words = wording.words.shape[0], wording.words[own]
    around = runs_matrix(near["start"].to_numpy(), near["stop"].to_numpy(), size) @ wording.words
    passages = runs_matrix(other_starts, other_stops, size) @ wording.word_pairs
    lengths, pairs = np.diff(words.indptr), _held(wording.word_pairs[own], passages, numbers)
    # Texts on one subject share single words anyway, so those count only beside a shared word pair.
    shared = np.maximum(pairs, _held(words, around, np.arange(len(own))) * (pairs > 0))
    says_the_same = (pl.col("score") >= (paraphrase or _SAME_WORDS)).fill_null(False)
    is_found = says_the_same | pl.Series((shared >= _ENOUGH * lengths) | (lengths <= 1))
    return table.select("chain", "sentence", "partner", words=lengths, is_found=is_found)


def _held(rows: Sparse, others: Sparse, beside: Array) -> Array:
    """For each row, how many of its columns the row of `others` that is named in `beside` has."""
    own, held = rows.tocoo(), others.tocoo()
    keys = pl.Series(beside[own.row].astype(np.int64) << 32 | own.col)
    is_held = keys.is_in(pl.Series(held.row.astype(np.int64) << 32 | held.col).implode()).to_numpy()
    return np.bincount(own.row[is_held], minlength=rows.shape[0])
