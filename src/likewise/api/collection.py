"""`Collection`: make one, look its items up, change it and save it. Each job is in a file of its own."""

import pathlib
from collections.abc import Iterable, Sequence
from os import fspath
from typing import Any, Literal, Self, Unpack, overload

import numpy as np
import polars as pl

from likewise import options as o
from likewise.api.also_liked import also_liked
from likewise.api.base import Items, PandasLike, PandasTable, Table, index_of, rows_of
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
from likewise.backends.base import Backend
from likewise.backends.memory import Memory
from likewise.backends.opening import Scale, is_saved, open_source
from likewise.backends.saved import Saved
from likewise.corpus import changes
from likewise.corpus.learned import Learned
from likewise.corpus.reading import read_more, with_array
from likewise.corpus.views import Showing, View, view_of
from likewise.errors import LikewiseError, unknown
from likewise.io.read.folders import is_documents
from likewise.io.read.objects import is_pandas, original_ids
from likewise.io.read.sources import is_path
from likewise.io.read.streams import existing
from likewise.keywords import as_tuple, picked
from likewise.notices import counted, log
from likewise.parallel import check_not_forked
from likewise.schema.roles import Roles
from likewise.settings import Settings
from likewise.similarity.marks import mark
from likewise.store.index import Index, save
from likewise.values.frames import as_text, column_of
from likewise.values.tags import tag_lists


class Collection(Items[Table]):
    """Items to compare. Results are pandas frames for a pandas source, and else polars frames.

    >>> films = Collection("examples/films.csv", title="title", text="synopsis", tags=["genres", "cast"])
    >>> films.similar("Alien", k=1)["title"].to_list()
    ['Aliens']
    """

    _viewed: Saved | None = None  # for a view: the saved index that it shows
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
        """
        self._scale, self._pandas, columns = picked(Scale, options), is_pandas(source), options.get("keep")
        rows, self._given = with_array(source, options)
        self._opened = open_source(rows, self._given, self._scale, None if columns is None else [*columns])
        is_lazy = options.get("lazy") and isinstance(self._opened, Saved)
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
    evaluate = evaluate
    weights = weights
    words = words
    matrix = matrix

    def compare(self, a: str, b: str) -> float:
        """Score the texts `a` and `b` with this collection's frequencies and settings."""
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
        """A read-only view with only the ids and some columns. The other columns have no effect on its results.

        >>> people = Collection({"job": ["nurse", "cook"], "illness": ["gout", "gout"]}, text=["job", "illness"])
        >>> people.with_columns("job").fields.keys()
        dict_keys(['job'])

        Args:
            names: The columns to show.
        """
        backend = self._backend
        view = view_of(backend.corpus, self._given, self._showing(names, compare_hidden, backend.sources))
        learned = backend.learned and backend.learned.renamed(
            backend.records.spelled_ids, view.corpus.records.spelled_ids
        )
        new = self._viewing(view, self._given, backend.sources, learned)
        new._scale, new._pandas, new._originals = self._scale, self._pandas, {} if view.hidden_id else self._originals
        new._pandas_index = None if view.hidden_id else self._pandas_index
        if (saved := self._saved) and saved.loaded:  # it keeps the revision, and lets go of the hidden columns
            new._viewed = Saved(saved.index, None, saved.loaded._replace(corpus=view.corpus))
        return new

    @staticmethod
    def _showing(names: o.Names, compare_hidden: o.Names, sources: Sequence[Any]) -> Showing:
        return Showing(as_tuple(names), as_tuple(compare_hidden), bool(sources) and is_documents(str(sources[0])))

    @classmethod
    def _viewing(cls, view: View, given: Settings, sources: tuple[Any, ...], learned: Learned | None = None) -> Self:
        new = cls.__new__(cls)
        new._opened, new._hidden_id = Memory(view.corpus, sources, learned), view.hidden_id
        new._given = given
        new._scale, new._pandas, new._originals, new._rows, new._is_view = Scale(), False, {}, None, True
        return new

    def prepare(self) -> None:
        """Build the query structures now, so that the first query is fast."""
        corpus = self._backend.corpus
        corpus.queries.prepare()
        self._last_fit.taste(self._backend, corpus)
        _ = corpus.records.finder.named(""), corpus.records.finder.years

    @public
    def find(self, name: object = None, *, k: o.K = 10, show: o.Show = ()) -> Table:
        """Look items up: id, title. Exact matches come first, then titles that hold the name or are spelled like it.

        Args:
            name: An id, or all or part of a title. Without it, the first items are given.
        """
        records = self._backend.records
        positions = range(len(self))[:k] if name is None else records.finder.best(name, k or len(self))
        return self._table(pl.DataFrame(records.describe(np.array(positions, np.int64), as_tuple(show))))

    def passing(self, where: str, k: int, show: Iterable[str] = ()) -> tuple[Table, int, list[str]]:
        """The first `k` items that meet `where`, with the columns `show`; their count; notices of unknown values."""
        records = self._backend.records
        positions = np.flatnonzero(records.filters.passing(where))
        table = self._table(pl.DataFrame(records.describe(positions[:k], tuple(show))))
        return table, len(positions), records.filters.notices(where)

    def mark(self, text: str, terms: Iterable[str]) -> list[str]:
        """Cut a `text` into pieces. Every second piece, from the second, is a word that gives one of the `terms`."""
        return mark(self._backend.corpus, text, terms)

    def tags(self, cells: Iterable[object]) -> list[list[str]]:
        """The tags that likewise reads in each of some `cells`."""
        return tag_lists(column_of("tags", list(cells))).to_list()

    @public
    def add(self, source: o.Source, *, replace: o.Replace = False, id: Literal["none"] | None = None) -> None:
        """Add items. One with a known id replaces that item, and keeps its position.

        >>> notes = Collection(["storm at sea"])
        >>> notes.add(["calm sea"])
        >>> notes.ids
        [0, 1]

        Args:
            source: The items, in any form that `Collection` takes.
            id: With "none", all rows get new ids.
        """
        if id not in (None, "none"):
            raise unknown("id for added rows", id, ["none"])
        backend = self._changeable
        more = read_more(backend.template(), rows_of(source), id == "none" or self._renumbers)
        with backend.editing() as runs:
            new, replaced = changes.add(runs, more, replace)
        backend.sources += (source,) * is_path(source)
        self._rows = self._pandas_index = None
        self._originals |= original_ids(source, more.records.ids) if self._pandas else {}
        log.info("Added %s, and replaced %s.", counted(new, "item"), f"{replaced:,}")

    def remove(self, *ids: object) -> None:
        """Remove the items with these `ids`, given one by one or as a list. If any is unknown, none is removed."""
        with self._changeable.editing() as runs:
            spelled = as_text(column_of("id", [each for given in ids for each in as_tuple(given)])).unique()
            changes.remove(runs, spelled)
        self._rows = self._pandas_index = None
        log.info("Removed %s.", counted(len(spelled), "item"))

    @public
    def learn(self, ratings: o.Ratings, **options: Unpack[o.Rated]) -> None:
        """Fit a model to many people's ratings and keep it, for `also_liked` and for one person's `recommend`.

        It replaces any earlier model, and is saved with the items. No user and no rating is saved.

        >>> notes = Collection({"id": ["a", "b", "c"], "text": ["storm", "calm", "rain"]})
        >>> notes.learn({"user": ["Ann", "Ann", "Bo"], "item": ["a", "c", "b"]})
        >>> notes.also_liked("a")["id"].to_list()
        ['c']
        """
        backend = self._changeable
        audience = self._last_fit.audience(backend, ratings, options.get("on"), options.get("scale"))
        if (people := len(audience.ratings.users)) < 2 or audience.taste is None:
            raise LikewiseError("These are one person's ratings. To learn from many, give them a column named 'user'.")
        backend.learn(audience.taste.learned(audience.corpus.records.spelled_ids))
        backend.sources += (ratings,) * (is_path(ratings) and ratings != "-")
        log.info("Learned from the ratings of %s.", counted(people, "user"))

    @public
    def save(self, path: o.Path, *, force: o.Force = False) -> None:
        """Write a saved index.

        Args:
            path: The file to write.
        """
        target, backend = pathlib.Path(path).expanduser(), self._changeable
        if not (self.path and target.exists() and target.samefile(self.path)):  # or else it has every change already
            save(backend.holding(None).corpus, target, force, backend.sources, backend.learned)

    def is_current(self) -> bool:
        """False once another process or `Collection` has changed the saved index that this one was opened from."""
        return self._saved is None or self._saved.is_current()

    def info(self) -> dict[str, Any]:
        """A saved index's size and settings."""
        return self._index.info()

    def check(self) -> int:
        """Verify all of a saved index, and return its number of items. Damage raises an error."""
        return self._index.check()

    @property
    def _changeable(self) -> Backend:
        if self._is_view:
            raise LikewiseError(
                "A view from with_columns cannot be changed or saved. Use the collection that it came from."
            )
        return self._backend

    @property
    def _saved(self) -> Saved | None:
        return self._opened if isinstance(self._opened, Saved) else self._viewed

    @property
    def _index(self) -> Index:
        check_not_forked()
        if self._saved is None:
            raise LikewiseError("This is for a saved index: use save, and then likewise.open.")
        return self._saved.index


@public
def open(path: o.Path, **options: Unpack[o.Opening]) -> Collection[pl.DataFrame]:
    """Open a saved index. `add` and `remove` then change the file. Options must agree with the index's own.

    Args:
        path: The index's file.
    """
    if not is_saved(existing(fspath(path))):
        raise LikewiseError(f"{path} is not a likewise index. Make one with `likewise index create` or `save`.")
    return Collection(path, **options)
