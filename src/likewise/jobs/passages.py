"""The passages that documents share: as a list, summed up for each pair, and for a report."""

from collections.abc import Sequence
from typing import IO, Any

import numpy as np
import polars as pl

from likewise.arrays import starts_of
from likewise.corpus.two_tables import half, shown_columns
from likewise.engine.exact.candidates import PairRule
from likewise.io.write.passage_report import write_passage_report
from likewise.jobs.copying.finding import EXCERPTS, SPAN, find_passages
from likewise.jobs.copying.tasks import Tasks
from likewise.jobs.copying.wording import Wording
from likewise.jobs.pairs.restrictions import Allowed, Restrictions
from likewise.notices import log
from likewise.records.records import Records
from likewise.records.roles import Roles
from likewise.values.frames import as_text, stacked

_PAIR = ("document", "other")
_PAIRS_IN_REPORT, _CHARACTERS_IN_REPORT = 1000, 30_000_000
# The source of a summary is far longer than what was taken from it. It counts this many times the summary at most.
_LONGER_SIDE = 1.5


class Passages:
    """What was found in one collection or between two. `to` limits the first documents."""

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
        return self._named(pairs, show).hstack(pairs.drop(*_PAIR, "spans"))

    def _named(self, table: pl.DataFrame, show: Sequence[str]) -> pl.DataFrame:
        first, last, shown = self._sides[0], self._sides[-1], shown_columns(self._sides, show)
        others = table["other"].to_numpy() - len(first) * (len(self._sides) - 1)
        own = first.describe(table["document"].to_numpy(), shown[0])
        return pl.DataFrame([*own, *last.describe(others, shown[-1], "other_")])

    def _pairs(self) -> pl.DataFrame:
        found = self._found.with_columns(length=pl.col("end") - pl.col("start"))
        shares = {"share": self._shares("document", "", "other_"), "other_share": self._shares("other", "other_", "")}
        pairs = found.with_columns(**shares).group_by(_PAIR, maintain_order=True).agg(
            pl.col(*shares).sum().clip(0, 1).round(4),
            passages=pl.len().cast(pl.Int64),
            longest=pl.col("length").max(),
            longest_passage=pl.col("passage").get(pl.col("length").arg_max()),
            spans=pl.struct(*SPAN, "score"),
        )  # fmt: skip
        return pairs.sort(pl.max_horizontal(*shares), "longest", descending=True, maintain_order=True)

    def _shares(self, owner: str, own: str, other: str) -> pl.Series:
        """What each passage adds to the share of one side. Common text counts neither in the part nor in the whole."""
        sentences, found = self._wording.sentences, self._found
        places = starts_of(sentences.ends - sentences.starts)
        counted = starts_of((sentences.ends - sentences.starts) * ~self._wording.is_common)
        start, end = pl.col(f"{own}start"), pl.col(f"{own}end")
        reached = end.cum_max().shift(fill_value=0).over(_PAIR, order_by=start)
        starts, ends = found.select(pl.max_horizontal(start, reached).clip(None, end), end)
        first, last = (sentences.firsts[found[owner].to_numpy() + step] for step in (0, 1))
        before, after = (np.interp(places[first] + at.to_numpy(), places, counted) for at in (starts, ends))
        most = _LONGER_SIDE * (found[f"{other}end"] - found[f"{other}start"]).to_numpy()
        return pl.Series(np.minimum(after - before, most) / (counted[last] - counted[first]))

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
        return {
            "id": side.spelled_ids[at],
            "title": None if side.titles is None else side.titles[at],
            "text": wording.texts[position],
            "common": np.column_stack([wording.sentences.starts[common], wording.sentences.ends[common]]).tolist(),
        }

    def write_report(self, stream: IO[bytes], notes: Sequence[str]) -> None:
        """One HTML file, with `notes` at its top."""
        documents, pairs, omitted = self.for_drawing()
        if omitted:
            log.warning("The report has the %s pairs with the highest shares. A table lists all.", f"{len(pairs):,}")
        searched = self._wording.sides.searched
        write_passage_report(stream, documents, pairs, searched=searched, omitted=omitted, notes=notes)
