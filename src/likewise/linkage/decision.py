"""What `duplicates` and `match` share when they decide by themselves which records are the same thing."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy.special import expit

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import corpus_of
from likewise.engine.exact.plain import pair_scores
from likewise.engine.rows import Hits
from likewise.linkage.model.attributes import describe
from likewise.linkage.model.evidence import PRIOR, Evidence, MapBatches, Pairs
from likewise.linkage.model.linker import Linker, SearchAmong, fitted
from likewise.linkage.review.answered_cells import comparable
from likewise.linkage.review.answered_rows import may_renumber
from likewise.linkage.review.decisions import Decisions
from likewise.notices import counted, log
from likewise.pairs.restrictions import Allowed, Restrictions
from likewise.records.records import Records
from likewise.results.explain import part_frame
from likewise.schema.roles import FieldSpec, Roles
from likewise.settings import Settings

if TYPE_CHECKING:
    from likewise.pairs.joiner import Joiner

_TEXT = "(all fields together)"


def link(
    sides: Sequence[Records],
    corpus: Corpus,
    restrictions: Restrictions,
    decisions: Decisions,
    joiner_of: Callable[[Corpus], "Joiner"],
    map_batches: MapBatches,
) -> Linker:
    """Fit the decision for one table or two. `corpus` has the rows of all."""
    left = len(sides[0]) if len(sides) > 1 else None
    description, search = describe(sides, corpus.settings), searcher(corpus, left, joiner_of)
    allowed, fit = Allowed(restrictions, corpus.records), partial(fitted, search, map_batches=map_batches)
    return Linker(description, left, decisions, allowed, fit, corpus.settings.threads)


def searcher(corpus: Corpus, left: int | None, joiner_of: Callable[[Corpus], "Joiner"]) -> SearchAmong:
    """What finds candidates by their texts. With two tables, the first `left` rows are the left table's."""
    threads, device = corpus.settings.threads, corpus.settings.device

    def search(positions: Array, texts: pl.Series, measure: str, k: int) -> tuple[Pairs, Callable[[Pairs], Array]]:
        filled = np.flatnonzero(texts.str.contains(r"\w").fill_null(False))
        own, roles = corpus.records.take(positions[filled]), Roles(None, None, (FieldSpec("text", (_TEXT,)),))
        frame = own.frame.with_columns(texts[filled].alias(_TEXT))
        searched = corpus_of([frame], roles, Settings(measure=measure, threads=threads, device=device))
        joiner, places = joiner_of(searched), np.full(len(texts), -1)
        places[filled] = np.arange(len(filled))
        halves = np.split(np.arange(len(filled)), [(positions[filled] < (left or 0)).sum()])
        if left is None:
            hits = Hits.joined(list(joiner.nearest(None, None, k, None)))
        else:
            hits = Hits.joined(joiner.both_ways(halves[0], halves[1], k, None) if all(map(len, halves)) else [])

        def cosines(pairs: Pairs) -> Array:
            sides, scores = places[np.array(pairs)], np.zeros(len(pairs.rows))
            if (both := (sides >= 0).all(axis=0)).any():
                scores[both] = pair_scores(searched.vectors.rows, sides[0, both], sides[1, both], threads)
            return scores

        return Pairs.of(filled[hits.rows], filled[hits.others]), cosines

    return search


def announce(linker: Linker, outcome: str) -> None:
    """Say what the rows were taken for, what came of it, and how much is in doubt."""
    advice = " `--review` lists those most worth a look." if linker.doubts else ""
    log.warning("Deciding by `%s`", linker.description.as_options())
    log.warning("%s, with %s in doubt.%s", outcome, counted(linker.doubts, "pair"), advice)


def judged(linker: Linker, pairs: Pairs, why: bool, grouped: bool = False) -> list[pl.Series]:
    """The columns probability and why. With `grouped`, each pair is in one group, so its odds are even or more."""
    evidence = linker.evidence(pairs)
    if grouped:
        evidence.rest["(same group)"] = np.maximum(-evidence.total, 0)
    probability = pl.Series("probability", expit(evidence.total).round(9))
    return [probability, _reasons(linker, pairs, evidence)] if why else [probability]


def _reasons(linker: Linker, pairs: Pairs, evidence: Evidence) -> pl.Series:
    """A part for each attribute and each other cause: its `weight` in bits, and its `share` of the probability."""
    total, numbers = evidence.total, np.arange(len(pairs.rows))
    # From even odds, each part moves the probability in proportion to its weight.
    slope = np.divide(expit(total) - 0.5, total, out=np.full(len(total), 0.25), where=np.abs(total) > 1e-9)
    frames = []
    for attribute, weights in zip(linker.attributes, evidence.weights, strict=True):
        own, other = (attribute.written.gather(side).fill_null("") for side in pairs)
        frames.append(
            part_frame(numbers, attribute.name, own, other, slope * weights).with_columns(weight=weights / np.log(2))
        )
    for name, weights in ({PRIOR: np.zeros(len(total))} | evidence.rest).items():
        frame = part_frame(numbers, name, "", "", slope * weights + 0.5 * (name == PRIOR))
        frames.append(frame.with_columns(weight=weights / np.log(2)).filter((np.abs(weights) > 1e-9) | (name == PRIOR)))
    parts = pl.concat(frames).with_columns(pl.col("share", "weight").round(9) + 0.0).sort("pair", maintain_order=True)
    return parts.group_by("pair", maintain_order=True).agg(why=pl.struct(pl.exclude("pair")))["why"]


def review_table(linker: Linker, sides: Sequence[Records], pairs: Pairs, show: Sequence[Sequence[str]]) -> pl.DataFrame:
    """id, other_id, an empty label, each column of both rows side by side, and the probability."""
    positions = pairs.rows, pairs.others - len(sides[0]) * (len(sides) - 1)
    columns = {"id": sides[0].ids.gather(positions[0]), "other_id": sides[-1].ids.gather(positions[1])}
    columns["label"] = pl.Series([], dtype=pl.String).clear(len(pairs.rows))
    groups = [(attribute.columns[0], attribute.columns[-1]) for attribute in linker.attributes]
    # Where ids can shift, an answer's rows are found again by all their cells.
    show = [[*own, *comparable(side)] if may_renumber(side) else own for own, side in zip(show, sides, strict=True)]
    for group in [*groups, (show[0], show[-1])]:
        for prefix, side, names, own in zip(("", "other_"), (sides[0], sides[-1]), group, positions, strict=True):
            for column in map(side.column, names):
                is_taken = column.name in ("id", "label", "probability") or column.name.startswith("other_")
                columns[prefix + "shown_" * is_taken + column.name] = column.gather(own)
    return pl.DataFrame(columns).with_columns(judged(linker, pairs, why=False))
