"""Match the records of two tables with no threshold from the user."""

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.two_tables import shown_columns
from likewise.engine.exact.plain import pair_scores
from likewise.engine.rows import Hits
from likewise.linkage.decision import announce, judged, review_table
from likewise.linkage.match.table import match_table
from likewise.linkage.model.evidence import Pairs
from likewise.linkage.model.linker import ANSWERED, Linker
from likewise.linkage.review.options import Answering
from likewise.notices import counted
from likewise.records.records import Records
from likewise.results.tables import Wanted


def decided_match(
    linker: Linker, sides: tuple[Records, Records], corpus: Corpus, wanted: Wanted, answering: Answering
) -> pl.DataFrame:
    """The table of `match`, with a probability. `score`, `margin` and `mutual` are judged among the candidates."""
    size, order = len(sides[0]), np.argsort(-linker.log_odds, kind="stable")
    order = order[linker.log_odds[order] > 0]
    rows, chosen = (_one_to_one if answering.one_to_one else _best_of_each)(linker, order, size)
    pairs = Pairs(rows, chosen)
    announce(linker, f"Matched {len(np.unique(rows)):,} of {counted(size, 'left row')}")
    if answering.review is not None:
        return review_table(linker, sides, linker.questions(answering.review), shown_columns(sides, wanted.show))
    scores, margins, mutual = _by_score(linker, corpus, pairs, size)
    return match_table(
        sides, Hits(rows, chosen - size, scores), margins, mutual, wanted.show, judged(linker, pairs, wanted.why)
    )


def _by_score(linker: Linker, corpus: Corpus, matched: Pairs, size: int) -> tuple[Array, Array, Array]:
    """The score, margin and mutual of each matched pair."""
    left, right = (pl.DataFrame({"place": linker.places}).with_row_index(name) for name in ("row", "other"))
    right = right.filter(pl.int_range(pl.len()).over("place") < 2)  # two copies are enough to show a tie
    places = pl.DataFrame({"own": linker.pairs.rows, "place": linker.pairs.others}).cast(pl.Int64)
    rivals = places.join(left[matched.rows], left_on="own", right_on="place").join(right, "place")
    pairs = Pairs.of(*map(np.concatenate, zip(matched, linker.candidate_rows, rivals["row", "other"], strict=True)))
    scores = pair_scores(corpus.vectors.rows, *pairs, corpus.settings.threads)
    at = np.searchsorted(pairs.keys(), matched.keys())
    runner_up, best = np.zeros(size), np.zeros(len(linker.firsts))
    np.maximum.at(runner_up, np.delete(pairs.rows, at), np.delete(scores, at))
    np.maximum.at(best, linker.places[pairs.others], scores)
    margins = scores[at] - runner_up[matched.rows]
    return scores[at], margins, (margins > 0) & (scores[at] >= best[linker.places[matched.others]])


def _best_of_each(linker: Linker, order: Array, size: int) -> tuple[Array, Array]:
    """Each left row's likeliest partner, and any other that a person confirmed."""
    first = np.zeros(len(order), bool)
    first[np.unique(linker.pairs.rows[order], return_index=True)[1]] = True
    pairs = linker.pairs.where(order[first | (linker.log_odds[order] == ANSWERED)])
    found = pl.DataFrame({"place": pairs.rows.astype(np.int64), "other": linker.firsts[pairs.others]})
    rows = (
        pl.DataFrame({"place": linker.places[:size]}).with_row_index().join(found, "place", maintain_order="left_right")
    )
    return rows["index"].to_numpy().astype(np.int64), rows["other"].to_numpy()


def _one_to_one(linker: Linker, order: Array, size: int) -> tuple[Array, Array]:
    """From the likeliest pair on. The probabilities already allow for rivals."""
    free: list[list[int]] = [[] for _ in linker.firsts]
    for row, place in reversed(list(enumerate(linker.places.tolist()))):
        free[place].append(row)
    order, partners = order[np.argsort(linker.log_odds[order] != ANSWERED, kind="stable")], np.full(size, -1)
    for own, other in zip(linker.pairs.rows[order].tolist(), linker.pairs.others[order].tolist(), strict=True):
        while free[own] and free[other]:
            partners[free[own].pop()] = free[other].pop()
    return np.flatnonzero(partners >= 0), partners[partners >= 0]
