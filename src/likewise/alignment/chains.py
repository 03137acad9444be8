"""Chain the seeds that lie close together in both documents, and keep the chains that share enough wording.

Two texts on one subject share its words too. What tells of copying is many shared word pairs, in a stretch that has few
words of its own. docs/reference/methods.md mirrors these rules.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.alignment.wording import Documents
from likewise.arrays import row_sums, runs_matrix, starts_of


class Levels(NamedTuple):
    """The thresholds for the score of two sentences, under one measure."""

    faint: float  # may be part of a summary
    seed: float
    paraphrase: float | None = None  # says the same, whatever its words


BY_WORDS = Levels(0.2, 0.3)
LEVELS = {"soft": Levels(0.25, 0.3, 0.42), "semantic": Levels(0.35, 0.45, 0.57)}

# A seed needs this share of the best score that either of its sentences has in the other document.
_OF_BEST = 0.9
_GAP, _WIDE_GAP = 3, 30  # in sentences
_FEWEST_WORDS, _FEWEST_PAIRS, _PARAPHRASED_WORDS = 10, 4, 20
_EVIDENCE, _SUMMARY_EVIDENCE = 2, 4
_SUMMARY_SENTENCES, _CONDENSED = 3, 2  # the fewest that it has; and how many times longer its source is
_MOSTLY = 0.8
_SIDES = ("row", "other")
_SCORE, _WORDS, _PAIRS = pl.col("score"), pl.col("words"), pl.col("pairs")


def find_chains(wording: Documents, seeds: pl.DataFrame, levels: Levels) -> pl.DataFrame:
    """pair, row, row_end, other, other_end and is_verbatim. The four in the middle are ranges of sentences."""
    rows, others = (seeds[side].to_numpy() for side in _SIDES)
    lengths = np.diff(wording.words.indptr)
    seeds = seeds.with_columns(
        best=pl.max_horizontal(_SCORE.max().over("pair", side) for side in _SIDES),
        words=np.diff(wording.words[rows].multiply(wording.words[others]).tocsr().indptr),
        paraphrased=np.minimum(lengths[rows], lengths[others])
        * (seeds["score"] >= (levels.paraphrase or 2)).to_numpy(),
    )
    is_strong = (pl.col("best") * _OF_BEST).clip(levels.seed) <= _SCORE
    chains = _chained(seeds.filter(is_strong, (_WORDS >= 2) | (pl.col("paraphrased") > 0)), _GAP, _GAP)
    evidence = _evidence(pl.max_horizontal("row_words", "other_words"))
    by_words = (_WORDS >= _FEWEST_WORDS) & (_PAIRS >= _FEWEST_PAIRS) & (evidence >= _EVIDENCE)
    copies = _measured(wording, chains).filter(by_words | (pl.col("paraphrased") >= _PARAPHRASED_WORDS))
    summaries = pl.concat(_summaries(wording, seeds, copies, *sides) for sides in (_SIDES, _SIDES[::-1]))
    # A copy comes before a summary, unless it is one of the summary's own sentences.
    within = pl.concat(_overlapping(summaries.filter(short=side), copies, side) for side in _SIDES)
    is_within = pl.col("chain").is_in(within.filter(pl.col("pairs_of_copy") <= _PAIRS)["chain_of_copy"].implode())
    ranks = copies.remove(is_within), summaries.drop("short"), copies.filter(is_within)
    ranked = pl.concat(own.sort(-_WORDS.cast(int), *_SIDES) for own in ranks)
    is_verbatim = pl.min_horizontal("row_words", "other_words") * _MOSTLY <= _PAIRS
    spans = ranked.select("pair", "row", "row_end", "other", "other_end", is_verbatim=is_verbatim)
    return spans.filter(_are_apart(spans))


def _evidence(own_words: pl.Expr) -> pl.Expr:
    """The number of shared word pairs, reduced by the share of words that are not shared."""
    return _PAIRS * (_WORDS / own_words) ** 1.5


def _summaries(wording: Documents, seeds: pl.DataFrame, copies: pl.DataFrame, short: str, long: str) -> pl.DataFrame:
    """Find summaries: chains that are dense on the `short` side and sparse on the other, and are not copies."""
    gaps, start, end = {short: _GAP, long: _WIDE_GAP}, pl.col(short), pl.col(f"{short}_end")
    chains = _chained(seeds.filter(_WORDS >= 3), gaps["row"], gaps["other"])
    chains = chains.filter(pl.col(f"{short}_seeds") >= (0.6 * (end - start)).clip(_SUMMARY_SENTENCES))
    offsets = starts_of(wording.sentences.sizes)
    own, other = (offsets[chains[f"{side}_end"]] - offsets[chains[side]] for side in (short, long))
    own_words = pl.col(f"{short}_words")
    chains = _measured(wording, chains.filter(other >= _CONDENSED * own))
    chains = chains.filter(own_words <= 2 * _WORDS, _evidence(own_words) >= _SUMMARY_EVIDENCE)
    inside = _overlapping(chains, copies.filter(pl.col(f"{short}_seeds") > 1), short)
    explained = inside.filter(pl.col("weight_of_copy").sum().over("chain") >= _MOSTLY * pl.col("weight"))
    return chains.join(explained, on="chain", how="anti").with_columns(short=pl.lit(short))


def _overlapping(chains: pl.DataFrame, copies: pl.DataFrame, side: str) -> pl.DataFrame:
    """Each chain beside each copy that overlaps it on one side."""
    both = chains.join(copies, on="pair", suffix="_of_copy")
    return both.filter(pl.col(f"{side}_end") > pl.col(f"{side}_of_copy"), pl.col(f"{side}_end_of_copy") > pl.col(side))


def _chained(seeds: pl.DataFrame, *gaps: int) -> pl.DataFrame:
    """Split each pair's seeds wherever either side has a gap, until no part has one."""
    seeds, count = seeds.with_columns(chain=pl.col("pair")), -1
    while count != (count := seeds["chain"].n_unique()):
        for side, gap in zip(_SIDES, gaps, strict=True):
            begins = (pl.col("chain").diff() != 0) | (pl.col(side).diff() > gap)
            seeds = seeds.sort("chain", side).with_columns(chain=begins.fill_null(True).cum_sum())
    return seeds.group_by("chain", maintain_order=True).agg(
        pl.col("pair").first(),
        pl.col("paraphrased").sum(),
        *(pl.col(side).min() for side in _SIDES),
        *((pl.col(side).max() + 1).alias(f"{side}_end") for side in _SIDES),
        *(pl.col(side).n_unique().alias(f"{side}_seeds") for side in _SIDES),
    )


def _measured(wording: Documents, chains: pl.DataFrame) -> pl.DataFrame:
    """With the distinct words of each side; and the words, the word pairs and their weight that both have."""
    size = wording.words.shape[0]
    spans = [runs_matrix(chains[side].to_numpy(), chains[f"{side}_end"].to_numpy(), size) for side in _SIDES]
    words = [span @ wording.words for span in spans]
    pairs = (spans[0] @ wording.word_pairs).multiply(spans[1] @ wording.word_pairs).tocsr()
    return chains.with_columns(
        row_words=np.diff(words[0].indptr),
        other_words=np.diff(words[1].indptr),
        words=np.diff(words[0].multiply(words[1]).tocsr().indptr),
        pairs=np.diff(pairs.indptr),
        weight=row_sums(pairs, wording.weights[pairs.indices]),
    )


def _are_apart(spans: pl.DataFrame) -> pl.Series:
    """Whether each chain lies mostly outside the earlier ones of its pair, on both sides.

    For a verbatim copy one side is enough, since a text may be copied twice.
    """
    taken: dict[int, set[int]] = defaultdict(set)
    kept = []
    for pair, row, row_end, other, other_end, is_verbatim in spans.iter_rows():
        sides = range(row, row_end), range(other, other_end)
        are_free = [2 * len(taken[pair].intersection(side)) <= len(side) for side in sides]
        kept.append(any(are_free) if is_verbatim else all(are_free))
        if kept[-1]:
            taken[pair].update(*sides)
    return pl.Series(kept, dtype=pl.Boolean)
