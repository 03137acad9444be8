"""Where a collection's items are: in memory, in a saved index, or on a cluster. And how they are changed there."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.corpus.replacements import check_replacements
from likewise.errors import LikewiseError
from likewise.io.read.sources import is_path
from likewise.jobs.pairs.restrictions import Restrictions
from likewise.records.records import Records, check_known
from likewise.settings import Settings, check_scratch, recall_goal
from likewise.store.container import is_index
from likewise.store.index import Index, save

if TYPE_CHECKING:
    from likewise.backends.cluster.backend import Spread
    from likewise.jobs.pairs.joiner import Joiner


def is_saved(source: Any) -> bool:
    """Whether a source is a saved index."""
    return is_path(source) and is_index(Path(source).expanduser())


class _Lock:
    """A lock that can be pickled: the copy is a new one."""

    def __init__(self) -> None:
        self.held = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Lock, ()


@dataclass
class Holding:
    """`loaded` is the index's revision, if any, and the corpus. It is swapped whole, so readers see one state."""

    keep: Sequence[str] | None
    cluster: Any = None
    scratch: str | None = None
    index: Index | None = None
    loaded: tuple[str, Corpus] | None = None
    spread: Spread | None = None
    # The paths that the items were read from.
    sources: tuple[Any, ...] = ()
    # Whether further rows get new ids, whatever ids they bring.
    renumber: bool = False
    _lock: _Lock = field(default_factory=_Lock)

    def read(self, source: Any, settings: Settings, lazy: bool) -> None:
        """Take the items of a source. With `lazy`, those of a saved index wait until they are needed."""
        self.sources = (source,) if is_path(source) else ()
        if is_saved(source):
            self.renumber = settings.id == "none"
            self.index = Index(Path(source).expanduser(), replace(settings, id=None) if self.renumber else settings)
            self.loaded = None if lazy else self.index.load(self.keep)
            return
        if self.cluster is not None and not settings.merge_by:
            from likewise.backends.cluster.backend import Spread, files_of
            from likewise.backends.cluster.workers import Workers

            if files := files_of(source):
                self.spread = Spread.read(
                    Workers(self.cluster, self.scratch, settings.threads), files, settings, self.keep
                )
                return
        self.loaded = "", Corpus.read(source, settings, self.keep)

    @property
    def saved(self) -> Index:
        """The saved index."""
        if self.index is None:
            raise LikewiseError("This is for a saved index: use save, and then likewise.open.")
        return self.index

    @property
    def corpus(self) -> Corpus:
        """The items, here."""
        if self.spread:
            raise LikewiseError(
                "This needs the items here. Make the Collection without cluster=; neighbors and duplicates take it too."
            )
        if (loaded := self.loaded) is None:
            with self._lock.held:
                self.loaded = loaded = self.loaded or self.saved.load(self.keep)
        return loaded[1]

    @property
    def whole_corpus(self) -> Corpus:
        """The items with all their columns."""
        self._check_whole()
        return self.corpus

    def _check_whole(self) -> None:
        if self.keep is not None:
            raise LikewiseError("This needs all the columns, so make the Collection without keep=.")

    @property
    def records(self) -> Records:
        """The ids and columns, which are here even if the rest is on a cluster."""
        return self.spread.records if self.spread else self.corpus.records

    def narrowed(self, names: Sequence[str]) -> Holding:
        """A view with only the ids and these columns."""
        corpus = self.corpus.narrowed(names)
        return replace(self, keep=names, loaded=(self.loaded[0] if self.loaded else "", corpus))

    @property
    def settings(self) -> Settings:
        """The options in force."""
        return self.spread.settings if self.spread else self.corpus.settings

    def for_join(
        self, cluster: Any, scratch: str | None, names: Sequence[str] | None, where: str | None = None
    ) -> Holding:
        """On the cluster of one call, if it names one, and with the columns that it reads here. None stands for all."""
        if names is None:
            self._check_whole()
        if self.spread and (names is None or self.spread.lacks(names, where)):
            self.spread = self.spread.whole()
        held = replace(self, cluster=self.cluster if cluster is None else cluster, scratch=scratch or self.scratch)
        check_scratch(held.scratch, held.cluster)
        return held if self.spread else held.instead(self.corpus)

    def instead(self, corpus: Corpus) -> Holding:
        """Other items, in memory, for the same cluster."""
        return Holding(self.keep, self.cluster, self.scratch, loaded=("", corpus))

    def joiner(self, restrictions: Restrictions, approximate: bool = False, recall: float | None = None) -> Joiner:
        """What runs the joins."""
        from likewise.backends.cluster.backend import Spread
        from likewise.backends.cluster.workers import Workers
        from likewise.jobs.pairs.joiner import LocalJoiner

        goal = recall_goal(approximate, recall, self.cluster)
        if self.cluster is None:
            return LocalJoiner(self.corpus, restrictions, goal)
        spread = self.spread or Spread.of(Workers(self.cluster, self.scratch, self.settings.threads), self.corpus)
        return spread.joiner(restrictions)

    def is_current(self) -> bool:
        """Whether what is loaded is what the saved index holds."""
        return not (self.index and self.loaded) or self.index.revision() == self.loaded[0]

    def add(self, rows: Any, force: bool, renumber: bool) -> tuple[int, int]:
        """Returns how many items were new, and how many replaced others."""
        with self._changing():
            if self.index:
                counts, self.loaded = self.index.add(rows, force, renumber or self.renumber), None
                return counts
            before, more = len(self.corpus), self.corpus.read_more(rows, renumber)
            if not force:
                check_replacements(self.corpus, more)
            self._change_to(self.corpus.updated(more))
            self.sources += (rows,) if is_path(rows) else ()
            return len(self.corpus) - before, len(more) + before - len(self.corpus)

    def remove(self, ids: pl.Series) -> None:
        """The ids are text, and must all be known."""
        with self._changing():
            if self.index:
                self.index.remove(ids)
                self.loaded = None
            else:
                known = self.records.spelled_ids
                check_known(ids, known)
                self._change_to(self.corpus.take((~known.is_in(ids.implode())).arg_true().to_numpy()))

    def _changing(self) -> threading.RLock:
        if self.loaded and self.loaded[1].whole is not None:
            raise LikewiseError("A view from with_columns cannot be changed. Change the collection that it came from.")
        return self._lock.held

    def _change_to(self, corpus: Corpus) -> None:
        corpus.check()
        self.loaded = "", corpus

    def save(self, path: Path, overwrite: bool) -> None:
        """An index that is saved to its own file has its changes there already."""
        if not (self.index and path.exists() and path.samefile(self.index.path)):
            save(self.whole_corpus, path, overwrite, self.sources)
