"""`Collection`: make one, and look its items up. Each job is a function in a file of its own, and a method here."""

import pathlib
from collections.abc import Iterable, Sequence
from os import fspath
from typing import Any, Self, Unpack, overload

import numpy as np
import polars as pl

from likewise import options as o
from likewise.api import index
from likewise.api.also_liked import also_liked
from likewise.api.base import Items, PandasLike, PandasTable, Table, index_of
from likewise.api.classify import classify
from likewise.api.compare import compare
from likewise.api.duplicates import duplicates
from likewise.api.evaluate import evaluate
from likewise.api.match import match
from likewise.api.matrix import matrix
from likewise.api.neighbors import neighbors
from likewise.api.passages import passages
from likewise.api.recommend import recommend
from likewise.api.search import search
from likewise.api.signatures import public
from likewise.api.similar import similar
from likewise.api.standardize import standardize
from likewise.api.topics import topics
from likewise.api.weights import weights
from likewise.api.words import words
from likewise.backends.memory import MemoryBackend
from likewise.backends.opening import Scale, is_saved, open_source
from likewise.backends.saved import SavedBackend
from likewise.corpus.item_weights import ItemWeights
from likewise.corpus.reading import with_array
from likewise.corpus.views import Showing, View, view_of
from likewise.errors import LikewiseError
from likewise.io.read.folders import is_documents
from likewise.io.read.objects import is_pandas, original_ids
from likewise.io.read.streams import existing
from likewise.keywords import as_tuple, picked
from likewise.schema.roles import Roles
from likewise.settings import Settings
from likewise.similarity.marks import mark
from likewise.values.frames import column_of
from likewise.values.tags import tag_lists


class Collection(Items[Table]):
    """Items to compare. Results are pandas frames for a pandas source, and else polars frames.

    >>> films = Collection("examples/films.csv", title="title", text="synopsis", tags=["genres", "cast"])
    >>> films.similar("Alien", k=1)["title"].to_list()
    ['Aliens']
    """

    _hidden_id: str | None = None  # for a view with row numbers: the source's column of ids

    @overload
    def __init__(self: "Collection[PandasTable]", source: PandasLike, **options: Unpack[o.Opening]) -> None: ...
    @overload
    def __init__(self: "Collection[pl.DataFrame]", source: o.Source, **options: Unpack[o.Opening]) -> None: ...
    @public
    def __init__(self, source: o.Source | PandasLike, **options: Unpack[o.Opening]) -> None:
        """Read and count a source.

        Args:
            source: A path, a saved index, a list of texts or dicts, a dict of columns, or a table.

        Raises: `LikewiseError` if the source cannot be read, or if an option is invalid or names an unknown column.
        """
        self._scale, self._pandas, columns = picked(Scale, options), is_pandas(source), options.get("keep")
        rows, self._given = with_array(source, options)
        self._opened = open_source(rows, self._given, self._scale, None if columns is None else [*columns])
        is_lazy = options.get("lazy") and isinstance(self._opened, SavedBackend)
        self._originals = {} if is_lazy else original_ids(source, self._opened.records.ids)
        self._rows = source.copy(deep=False) if self._pandas and columns is None else None  # type: ignore[union-attr]
        self._pandas_index = index_of(source) if self._pandas else None

    similar = similar
    search = search
    neighbors = neighbors
    recommend = recommend
    also_liked = also_liked
    duplicates = duplicates
    match = match
    standardize = standardize
    passages = passages
    topics = topics
    classify = classify
    evaluate = evaluate
    weights = weights
    words = words
    matrix = matrix
    add = index.add
    remove = index.remove
    sync = index.sync
    learn = index.learn
    save = index.save
    is_current = index.is_current
    info = index.info
    check = index.check

    def compare(self, a: str, b: str) -> float:
        """Score the texts `a` and `b` with this collection's frequencies and settings.

        Returns: The score, from 0 to 1.
        Raises: `LikewiseError` if `a` or `b` is not a string.
        """
        return compare(a, b, background=self)

    def __len__(self) -> int:
        return len(self._backend.records)

    def __repr__(self) -> str:
        return f"<Collection of {len(self):,} items: {self.roles.as_options()}>"

    @property
    def ids(self) -> list[Any]:
        """The items' ids, in source order."""
        ids = self._backend.records.ids.to_list()
        return [self._originals.get(each, each) for each in ids] if self._originals else ids

    @property
    def titles(self) -> list[str | None] | None:
        """The items' titles, in source order, if they have any."""
        titles = self._backend.records.titles
        return None if titles is None else titles.to_list()

    @property
    def fields(self) -> dict[str, float]:
        """The weight of each field that is compared."""
        corpus = self._backend.corpus
        return {name: weight for name, weight in corpus.space.weights.items() if name in corpus.fields}

    @property
    def roles(self) -> Roles:
        """The `id` and `title` columns, and the `fields`, each with its `name`, `kind` and `columns`."""
        return self._backend.records.roles

    @property
    def columns(self) -> list[str]:
        """The names of the source's columns."""
        return self._backend.records.frame.columns

    @property
    def path(self) -> pathlib.Path | None:
        """The saved index that this collection was opened from, if any."""
        return self._saved.index.path if self._saved else None

    @public
    def with_columns(self, names: o.Names, *, compare_hidden: o.CompareHidden = ()) -> Self:
        """Make a read-only view with only the ids and some columns. The others have no effect on its results.

        >>> people = Collection({"job": ["nurse", "cook"], "illness": ["gout", "gout"]}, text=["job", "illness"])
        >>> people.with_columns("job").fields.keys()
        dict_keys(['job'])

        Args:
            names: The columns to show.

        Returns: A new `Collection`.
        Raises: `LikewiseError` if there is no column of one of these names.
        """
        backend = self._backend
        view = view_of(backend.corpus, self._given, self._showing(names, compare_hidden, backend.sources))
        learned = backend.learned and backend.learned.renamed(
            backend.records.spelled_ids, view.corpus.records.spelled_ids
        )
        new = self._viewing(view, self._given, backend.sources, learned)
        new._scale, new._pandas, new._originals = self._scale, self._pandas, {} if view.hidden_id else self._originals
        new._pandas_index = None if view.hidden_id else self._pandas_index
        if (saved := self._saved) and saved.loaded:  # the view keeps the index's revision, but not its hidden columns
            new._viewed = SavedBackend(saved.index, None, saved.loaded._replace(corpus=view.corpus))
        return new

    @staticmethod
    def _showing(names: o.Names, compare_hidden: o.Names, sources: Sequence[Any]) -> Showing:
        return Showing(as_tuple(names), as_tuple(compare_hidden), bool(sources) and is_documents(str(sources[0])))

    @classmethod
    def _viewing(
        cls, view: View, given: Settings, sources: tuple[Any, ...], learned: ItemWeights | None = None
    ) -> Self:
        new = cls.__new__(cls)
        new._opened, new._hidden_id = MemoryBackend(view.corpus, sources, learned), view.hidden_id
        new._given = given
        new._scale, new._pandas, new._originals, new._rows, new._is_view = Scale(), False, {}, None, True
        return new

    def prepare(self) -> None:
        """Build the query structures now, so that the first query is fast."""
        corpus = self._backend.corpus
        corpus.queries.prepare()
        self._ratings_cache.taste(self._backend, corpus)
        _ = corpus.records.finder.named(""), corpus.records.finder.years

    @public
    def find(self, name: object = None, *, k: o.K = 10, show: o.Show = ()) -> Table:
        """Look items up. Exact matches come first, then titles that hold the name or are spelled like it.

        Args:
            name: An id, or all or part of a title. Without it, the first items are given.

        Returns: A table: id, title. It is empty if nothing fits.
        Raises: `LikewiseError` if `show` names an unknown column.
        """
        records = self._backend.records
        positions = range(len(self))[:k] if name is None else records.finder.best(name, k or len(self))
        return self._table(pl.DataFrame(records.describe(np.array(positions, np.int64), as_tuple(show))))

    def passing(self, where: str, k: int, show: Iterable[str] = ()) -> tuple[Table, int, list[str]]:
        """List the first `k` items that meet the condition `where`, with the columns `show`.

        Returns: That table, the number of all items that pass, and notices about values that no item has.
        Raises: `LikewiseError` if the condition is invalid.
        """
        records = self._backend.records
        positions = np.flatnonzero(records.filters.passing(where))
        table = self._table(pl.DataFrame(records.describe(positions[:k], tuple(show))))
        return table, len(positions), records.filters.notices(where)

    def mark(self, text: str, terms: Iterable[str]) -> list[str]:
        """Find the words of a `text` that give one of the `terms`.

        Returns: The text in pieces. Every second piece, from the second, is such a word.
        """
        return mark(self._backend.corpus, text, terms)

    def tags(self, cells: Iterable[object]) -> list[list[str]]:
        """Split some `cells` into tags, as likewise does for a column of tags.

        Returns: A list of tags for each cell.
        """
        return tag_lists(column_of("tags", list(cells))).to_list()


@public
def open(path: o.Path, **options: Unpack[o.Opening]) -> Collection[pl.DataFrame]:
    """Open a saved index. `add`, `remove` and `sync` then change the file. Options must agree with its own.

    Args:
        path: The index's file.

    Returns: A `Collection`.
    Raises: `LikewiseError` if the file is not an index or is damaged, or if an option differs from the index's.
    """
    if not is_saved(existing(fspath(path))):
        raise LikewiseError(f"{path} is not a likewise index. Make one with `likewise index create` or `save`.")
    return Collection(path, **options)
