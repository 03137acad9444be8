"""The state of a `Collection`, and the conversion of results to the type of table that the caller uses."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeAlias, TypeVar

import polars as pl

from likewise.api.ratings_cache import RatingsCache
from likewise.backends.base import Backend
from likewise.backends.memory import MemoryBackend
from likewise.backends.opening import Scale, is_saved, joiner_of, open_source, workers_of
from likewise.backends.saved import SavedBackend
from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError
from likewise.io.read.objects import frame_from_object, is_pandas, original_ids, to_pandas
from likewise.keywords import picked
from likewise.options import ENDS
from likewise.pairs.restrictions import Restrictions
from likewise.parallel import check_not_forked
from likewise.records.records import Records
from likewise.settings import Settings
from likewise.store.index import Index
from likewise.values.frames import as_text

if TYPE_CHECKING:
    import pandas

    from likewise.linkage.model.linker import Linker
    from likewise.linkage.review.decisions import Decisions
    from likewise.pairs.joiner import Joiner

Table = TypeVar("Table")
PandasTable: TypeAlias = "pandas.DataFrame"


class PandasLike(Protocol):
    """A pandas frame or series, for type checkers that may not have pandas."""

    @property
    def iloc(self) -> Any: ...


class Items(Generic[Table]):
    """The base class of `Collection`. The functions that become its methods take one as `self`."""

    _opened: Backend
    _scale: Scale
    _pandas: bool
    _is_view = False
    _viewed: SavedBackend | None = None  # for a view: the saved index that it shows
    _originals: dict[str, Any]  # a pandas source's own ids, where they had to become text
    _rows: Any  # a pandas source's own rows, until the items change
    _pandas_index: Any = None  # the index of those rows, which is held even if `keep` leaves columns out

    @property
    def _backend(self) -> Backend:
        check_not_forked()
        return self._opened

    @property
    def _changeable(self) -> Backend:
        if self._is_view:
            raise LikewiseError(
                "A view from with_columns cannot be changed or saved. Use the collection that it came from."
            )
        return self._backend

    @property
    def _saved(self) -> SavedBackend | None:
        return self._opened if isinstance(self._opened, SavedBackend) else self._viewed

    @property
    def _index(self) -> Index:
        check_not_forked()
        if self._saved is None:
            raise LikewiseError("This is for a saved index: use save, and then likewise.open.")
        return self._saved.index

    @cached_property
    def _ratings_cache(self) -> RatingsCache:
        return RatingsCache()

    @property
    def _renumbers(self) -> bool:
        """Whether added rows get new ids, even if they have ids of their own."""
        return isinstance(self._opened, SavedBackend) and self._opened.index.renumbers

    def _scale_for(self, options: Mapping[str, Any]) -> Scale:
        return picked(Scale, {"cluster": self._scale.cluster, "scratch": self._scale.scratch, **options})

    def _table(self, frame: pl.DataFrame) -> Table:
        return as_callers(frame, self, {"id": self, "other_id": self})  # type: ignore[no-any-return]

    def _tables(self, frames: Iterable[pl.DataFrame], stream: bool) -> Table | Iterator[Table]:
        return map(self._table, frames) if stream else self._table(pl.concat(frames))


def columns_read(options: Mapping[str, Any]) -> list[str] | None:
    """The columns that a job's options name, apart from `where` and `prior`. None if the job needs all columns."""
    if options.get("unique") or options.get("histogram"):
        return None
    preferred = [] if options.get("keep") in (None, *ENDS) else [options["keep"]]
    return [*options.get("show", ()), *picked(Restrictions, options).columns, *preferred]


def joining(restrictions: Restrictions, scale: Scale) -> Callable[[Corpus], "Joiner"]:
    """A function that makes a joiner for any corpus in memory."""
    return lambda corpus: joiner_of(MemoryBackend(corpus), restrictions, scale)


def linker_of(
    sides: Sequence[Records], corpus: Corpus, restrictions: Restrictions, decisions: "Decisions", scale: Scale
) -> "Linker":
    """Fit the decision for one table or two. With a cluster, its workers find the candidates and compare them."""
    from likewise.linkage.decision import link

    workers = workers_of(scale, corpus.settings.threads)
    joiner = joining(restrictions, replace(scale, cluster=workers))
    return link(sides, corpus, restrictions, decisions, joiner, workers.map_batches if workers else map)


def as_callers(frame: pl.DataFrame, source: Any, ids: Mapping[str, Any]) -> Any:
    """A result as a pandas frame if `source` came from pandas. `ids` has the source of each column of ids."""
    if not (source._pandas if isinstance(source, Items) else is_pandas(source)):
        return frame
    originals = {
        name: own._originals if isinstance(own, Items) else original_ids(own, frame[name])
        for name, own in ids.items()
        if name in frame.columns
    }
    table, index = to_pandas(frame, originals), index_of(source)
    is_aligned = index is None or len(index) != len(table) or index.equals(table.index)
    return table if is_aligned or not _lists_each_item(frame, source) else with_index(table, index)


def _lists_each_item(frame: pl.DataFrame, source: Any) -> bool:
    """Whether a result's first column has the source's ids, in their order. A ranking starts with another column."""
    if frame.columns[:1] != ["id"]:
        return False
    if isinstance(source, Items):
        candidates = [source._backend.records.ids]
    else:
        candidates = [pl.int_range(len(source), eager=True), *frame_from_object(source)]
    ids = as_text(frame["id"])
    return any(not own.dtype.is_nested() and as_text(own).equals(ids) for own in candidates)


def index_of(source: Any) -> Any:
    """The index of a pandas table, or of the one that a `Collection` holds unchanged. Else None."""
    return source._pandas_index if isinstance(source, Items) else source.index if is_pandas(source) else None


def with_index(table: Any, index: Any) -> Any:
    """A pandas result with one row for each item gets the source's index, so that `assign` aligns the two."""
    if index is None or not is_pandas(table) or len(table) != len(index):
        return table
    # pandas cannot merge or group by a name that both a column and the index have.
    return table.set_axis(index.set_names([None if name in table.columns else name for name in index.names]))


def corpus_or_source(source: Any, whole: bool = True) -> Any:
    """The corpus of a `Collection` or a saved index, with all its columns if `whole`; or else the source."""
    if isinstance(source, Items):
        return source._backend.holding(None if whole else ()).corpus
    return open_source(source, Settings(), Scale()).corpus if is_saved(source) else source


def rows_of(source: Any) -> Any:
    """A source, or the rows of a `Collection` or a saved index with their ids."""
    found = corpus_or_source(source)
    return found.records.frame_with_ids if isinstance(found, Corpus) else found
