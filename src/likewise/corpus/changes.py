"""Add and remove items, in memory and in a saved index alike."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.corpus.replacements import check_replacements
from likewise.errors import ItemNotFoundError, LikewiseError, did_you_mean
from likewise.io.read.outlines import Outline
from likewise.records.records import Records


class Renumbering(NamedTuple):
    """The ids, as text, that the remaining items had before a change and have after it."""

    old: pl.Series
    new: pl.Series


class Segments(ABC):
    """A collection as runs of items, so that a change loads and rewrites only the runs that it touches."""

    last_has_room: bool  # whether new items join the last run, or start another

    @abstractmethod
    def head(self) -> Corpus:
        """The collection's columns and settings, with no items."""

    @abstractmethod
    def ids(self) -> list[pl.Series]:
        """Each run's ids, as text."""

    @abstractmethod
    def load(self, run: int) -> Corpus:
        """One run's items."""

    @abstractmethod
    def fingerprints(self) -> Mapping[str, str]:
        """Those of the documents that the items were read from."""

    @abstractmethod
    def outlines(self) -> Mapping[str, Outline]:
        """Those of the same documents."""

    @abstractmethod
    def commit(self, runs: Sequence[int | Corpus], head: Corpus, renumbering: Renumbering | None = None) -> None:
        """Make these the collection's runs. A number stands for a run that has not changed.

        The fingerprints and outlines stay, unless `head` has its own. Learned ratings follow a `renumbering`.
        """


def add(runs: Segments, more: Corpus, force: bool) -> tuple[int, int]:
    """Returns how many items were new, and how many replaced others. `force` skips `check_replacements`."""
    held, head, records = runs.ids(), runs.head(), more.records
    if (head.settings.given(), head.records.roles.fields) != (more.settings.given(), records.roles.fields):
        raise LikewiseError("The index was created again while the new rows were read. Add them again.")
    if records.roles.id is None:  # another change may have issued ids since the rows were read
        records = Records.of(records.frame, records.roles, head.records.next_id)
    more = replace(more, records=head.records.followed_by(records))
    shares = [more.records.spelled_ids.is_in(ids.implode()).to_numpy() for ids in held]
    is_new = ~np.any([np.zeros(len(more), bool), *shares], axis=0)
    if not (force or is_new.all()):
        check_replacements(runs.load(next(run for run, share in enumerate(shares) if share.any())), more)
    if runs.last_has_room:
        shares[-1] = shares[-1] | is_new
    changed = [
        runs.load(run).updated(more.take(np.flatnonzero(share))) if share.any() else run
        for run, share in enumerate(shares)
    ]
    head = replace(more.take(np.arange(0)), outlines={**runs.outlines(), **more.outlines} if more.outlines else None)
    runs.commit(changed + ([] if runs.last_has_room else [more.take(np.flatnonzero(is_new))]), head)
    return int(is_new.sum()), int((~is_new).sum())


def remove(runs: Segments, ids: pl.Series) -> None:
    """Remove the items with these ids, which are text. If any is unknown, nothing is changed."""
    held = runs.ids()
    known = pl.concat([*held, ids.clear()])
    if len(strangers := ids.filter(~ids.is_in(known.implode()).fill_null(False))):
        hint = did_you_mean(str(strangers[0]), known[:20_000])
        raise ItemNotFoundError(f"No item has the id {strangers[0]!r}, so nothing was changed.{hint}")
    stays = [~own.is_in(ids.implode()).to_numpy() for own in held]
    changed = [run if own.all() else runs.load(run).take(np.flatnonzero(own)) for run, own in enumerate(stays)]
    runs.commit(changed, runs.head())
