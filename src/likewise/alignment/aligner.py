"""From the wording of documents to their shared passages."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import polars as pl

from likewise.alignment.chains import BY_WORDS, LEVELS, Levels, find_chains
from likewise.alignment.counterparts import with_gaps
from likewise.alignment.edges import Edge, aligned
from likewise.alignment.seeds import Anchors, Blocks, find_anchors
from likewise.alignment.tasks import Tasks
from likewise.alignment.wording import Documents, Wording
from likewise.arrays import Array
from likewise.engine.exact.candidates import PairRule
from likewise.notices import progress

SPAN = ("start", "end", "other_start", "other_end")
EXCERPTS = ("passage", "other_passage")
# The parts of each side that have a counterpart, each as its start and end.
MATCHED = ("matched", "other_matched")
_SCHEMA: dict[str, Any] = dict.fromkeys(("document", "other", *SPAN), pl.Int64) | dict.fromkeys(EXCERPTS, pl.String)
_SCHEMA |= dict.fromkeys(MATCHED, pl.List(pl.List(pl.Int64)))


def find_passages(
    wording: Wording, chosen: Array | None = None, rule: PairRule | None = None, tasks: Tasks | None = None
) -> pl.DataFrame:
    """document, other, SPAN, EXCERPTS, MATCHED and score, in order. For the arguments, see `find_anchors`."""
    levels = LEVELS.get(wording.settings.measure_name, BY_WORDS)
    batches = find_anchors(wording, chosen, rule, levels.paraphrase, tasks)
    found = _aligned_on(tasks, wording, batches, levels) if tasks else _aligned_here(wording, batches, levels)
    table = pl.concat([pl.DataFrame(schema=_SCHEMA), *found])
    return table.with_columns(score=wording.scores(*table.select(EXCERPTS)))


def _aligned_here(wording: Wording, batches: list[Anchors], levels: Levels) -> Iterator[pl.DataFrame]:
    blocks = Blocks(wording)
    with progress("Aligning", len(batches)) as report:
        for done, anchors in enumerate(batches, 1):
            yield _passages(wording, blocks.seeds(anchors, levels.faint, wording.settings.threads), levels)
            report(done)


def _aligned_on(tasks: Tasks, wording: Wording, batches: list[Anchors], levels: Levels) -> Iterator[pl.DataFrame]:
    """Each task gets only the documents of its batch."""

    def call(anchors: Anchors) -> tuple[Any, ...]:
        chosen, own = anchors.alone()
        return *map(tasks.stored, (wording.take(chosen), chosen, own)), levels, tasks.threads

    return tasks.map("Aligning", _align, map(call, batches))


def _align(documents: Documents, numbers: Array, anchors: Anchors, levels: Levels, threads: int) -> pl.DataFrame:
    table = _passages(documents, Blocks(documents).seeds(anchors, levels.faint, threads), levels)
    return table.with_columns(pl.Series(name, numbers[table[name]], pl.Int64) for name in ("document", "other"))


def _passages(wording: Documents, seeds: pl.DataFrame, levels: Levels) -> pl.DataFrame:
    given, compared, found = lru_cache(2)(wording.texts.item), lru_cache(2)(wording.compared), []
    chains = with_gaps(wording, find_chains(wording, seeds, levels), seeds, levels.paraphrase).sort(
        "pair", "row", "other"
    )
    for pair, row, row_end, other, other_end, is_verbatim, gaps, other_gaps in chains.iter_rows():
        documents = divmod(pair, 1 << 32)
        text, other_text = map(compared, documents)
        firsts = _edge(wording, text, row, -1), _edge(wording, other_text, other, -1)
        lasts = _edge(wording, text, row_end - 1, 1), _edge(wording, other_text, other_end - 1, 1)
        (start, other_start), (end, other_end) = (
            aligned(*edges) if is_verbatim else [edge.trimmed for edge in edges] for edges in (firsts, lasts)
        )
        excerpts = given(documents[0])[start:end], given(documents[1])[other_start:other_end]
        matched = _outside(wording, gaps, start, end), _outside(wording, other_gaps, other_start, other_end)
        if all(matched):
            found.append((*documents, start, end, other_start, other_end, *excerpts, *matched))
    return pl.DataFrame(found, _SCHEMA, orient="row")


def _outside(wording: Documents, gaps: list[int], start: int, end: int) -> list[list[int]]:
    """The parts of a span that lie outside some sentences, which are in order."""
    starts, ends = [start, *wording.sentences.ends[gaps].tolist()], [*wording.sentences.starts[gaps].tolist(), end]
    parts = ([max(first, start), min(last, end)] for first, last in zip(starts, ends, strict=True))
    return [part for part in parts if part[0] < part[1]]


def _edge(wording: Documents, text: str, sentence: int, outward: int) -> Edge:
    """An edge may move within its own sentence and the next one out, unless that is common text."""
    sentences, beyond = wording.sentences, sentence + outward
    owner = sentences.owners[sentence]
    if not sentences.firsts[owner] <= beyond < sentences.firsts[owner + 1] or wording.is_common[beyond]:
        beyond = sentence
    outer, inner = (sentences.ends, sentences.starts) if outward > 0 else (sentences.starts, sentences.ends)
    return Edge(text, int(outer[beyond]), int(outer[sentence]), int(inner[sentence]))
