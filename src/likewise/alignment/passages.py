"""The passages that documents share: as a list, summed up for each pair, and for a report."""

from collections.abc import Sequence
from functools import cached_property
from typing import IO, Any

import numpy as np
import polars as pl

from likewise.alignment.aligner import EXCERPTS, MATCHED, SPAN, find_passages
from likewise.alignment.report import write_passage_report
from likewise.alignment.tasks import Tasks
from likewise.alignment.wording import Wording
from likewise.arrays import Array, starts_of
from likewise.corpus.two_tables import half, shown_columns
from likewise.engine.exact.candidates import PairRule
from likewise.notices import log
from likewise.pairs.restrictions import Allowed, Restrictions
from likewise.records.records import Records
from likewise.schema.roles import Roles
from likewise.values.frames import as_text, stacked

_PAIR, _SHARES = ("document", "other"), ("share", "other_share")
_PAIRS_IN_REPORT, _CHARACTERS_IN_REPORT = 1000, 30_000_000


class SharedPassages:
    """The shared passages in one collection or between two. `to` limits the search to some documents."""

    def __init__(
        self,
        sides: Sequence[Records],
        wording: Wording,
        to: Sequence[object],
        restrictions: Restrictions,
        least: float,
        tasks: Tasks | None = None,
    ) -> None:
        self._sides, self._wording = sides, wording
        chosen = np.array([sides[0].finder.one(name) for name in to]) if to else None
        found = find_passages(wording, chosen, self._rule(restrictions), tasks)
        self._found = found.filter(pl.col("score") >= least)

    def _rule(self, restrictions: Restrictions) -> PairRule | None:
        if not restrictions.columns:
            return None
        frames = [
            pl.DataFrame({name: as_text(side.column(half(name, place, side.frame))) for name in restrictions.columns})
            for place, side in enumerate(self._sides)
        ]
        return Allowed(restrictions, Records.of(stacked(frames), Roles(None, None, ()))).rule()

    def listed(self, excerpts: bool, show: Sequence[str]) -> pl.DataFrame:
        """id, other_id, start, end, other_start, other_end, score."""
        names = self._named(self._found, show)
        names = names if show else names.select("id", "other_id")
        return names.hstack(self._found.select(*SPAN, "score", *EXCERPTS * excerpts))

    def summary(self, show: Sequence[str]) -> pl.DataFrame:
        """id, other_id, share, other_share, passages, longest and longest_passage, by falling share."""
        pairs = self._pairs()
        return self._named(pairs, show).hstack(pairs.drop(*_PAIR, *MATCHED, "spans"))

    def _named(self, table: pl.DataFrame, show: Sequence[str]) -> pl.DataFrame:
        first, last, shown = self._sides[0], self._sides[-1], shown_columns(self._sides, show)
        others = table["other"].to_numpy() - len(first) * (len(self._sides) - 1)
        own = first.describe(table["document"].to_numpy(), shown[0])
        return pl.DataFrame([*own, *last.describe(others, shown[-1], "other_")])

    def _pairs(self) -> pl.DataFrame:
        found = self._found.with_columns(length=pl.col("end") - pl.col("start"))
        pairs = found.group_by(_PAIR, maintain_order=True).agg(
            passages=pl.len().cast(pl.Int64),
            longest=pl.col("length").max(),
            longest_passage=pl.col("passage").get(pl.col("length").arg_max()),
            spans=pl.struct(*SPAN, "score"),
        )
        for owner, column, share in zip(_PAIR, MATCHED, _SHARES, strict=True):
            pairs = pairs.join(self._shares(owner, column, share), on=_PAIR, maintain_order="left")
        pairs = pairs.select(*_PAIR, *_SHARES, pl.exclude(*_PAIR, *_SHARES))
        return pairs.sort(pl.max_horizontal(_SHARES), "longest", descending=True, maintain_order=True)

    def _shares(self, owner: str, column: str, share: str) -> pl.DataFrame:
        """For each pair, the matched parts of one side and the share of its text that they are."""
        start, end = pl.col(column).list.first(), pl.col(column).list.last()
        reached = end.cum_max().shift(fill_value=0).over(_PAIR, order_by=start)
        parts = self._found.select(*_PAIR, column).explode(column)
        parts = parts.with_columns(start=pl.max_horizontal(start, reached).clip(None, end), end=end)
        offsets, places, counted = self._counted
        first, last = (offsets[parts[owner].to_numpy() + step] for step in (0, 1))
        bounds = first + parts["start"].to_numpy(), first + parts["end"].to_numpy(), first, last
        before, after, none, whole = (np.interp(at, places, counted) for at in bounds)
        parts = parts.with_columns(pl.Series(share, (after - before) / np.maximum(whole - none, 1)))
        return parts.group_by(_PAIR).agg(pl.col(share).sum().round(4), column)

    @cached_property
    def _counted(self) -> tuple[Array, Array, Array]:
        """With all texts end to end: where each starts; some places; and the characters that count up to each place.

        Common text and the space between sentences count neither in the part nor in the whole.
        """
        sentences, texts = self._wording.sentences, self._wording.sentences.texts
        offsets = starts_of(sentences.ends - sentences.starts)
        lengths = texts.str.strip_chars().str.len_chars().to_numpy()
        starts = offsets[1:] - texts.str.strip_chars_start().str.len_chars().to_numpy()
        places = np.append(0, np.column_stack([starts, starts + lengths]))
        return offsets[sentences.firsts], places, starts_of(lengths * ~self._wording.is_common).repeat(2)[:-1]

    def for_drawing(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]], int]:
        """The documents and pairs that `write_passage_report` takes, and how many pairs are past its limits."""
        pairs, numbers, drawn, size = self._pairs(), dict[int, int](), list[dict[str, Any]](), 0
        for pair in pairs.head(_PAIRS_IN_REPORT).drop("passages", "longest_passage").iter_rows(named=True):
            size += sum(len(self._wording.texts[pair[side]]) for side in _PAIR if pair[side] not in numbers)
            if drawn and size > _CHARACTERS_IN_REPORT:
                break
            spans = [list(span.values()) for span in pair.pop("spans")]
            drawn.append(
                pair | {side: numbers.setdefault(pair[side], len(numbers)) for side in _PAIR} | {"passages": spans}
            )
        return [self._document(position) for position in numbers], drawn, len(pairs) - len(drawn)

    def _document(self, position: int) -> dict[str, Any]:
        wording, size = self._wording, len(self._sides[0])
        side, at = (self._sides[0], position) if position < size else (self._sides[1], position - size)
        first, last = wording.sentences.firsts[position : position + 2]
        common = first + np.flatnonzero(wording.is_common[first:last])
        text, compared = wording.texts[position], wording.compared(position)
        return {
            "id": side.spelled_ids[at],
            "title": None if side.titles is None else side.titles[at],
            "text": text,
            "compared": None if compared == text else compared,
            "common": np.column_stack([wording.sentences.starts[common], wording.sentences.ends[common]]).tolist(),
        }

    def write_report(self, stream: IO[bytes], notes: Sequence[str]) -> None:
        """One HTML file, with `notes` at its top."""
        documents, pairs, omitted = self.for_drawing()
        if omitted:
            log.warning("The report has the %s pairs with the highest shares. A table lists all.", f"{len(pairs):,}")
        searched = self._wording.sides.searched
        write_passage_report(stream, documents, pairs, searched=searched, omitted=omitted, notes=notes)
