"""The methods that change a collection, and keep it in a saved index."""

import pathlib
from typing import Any, Literal, Unpack

from likewise import options as o
from likewise.api.base import Items, corpus_or_source, rows_of
from likewise.api.signatures import public
from likewise.corpus import changes, syncing
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_more
from likewise.errors import LikewiseError, unknown
from likewise.io.read.objects import original_ids
from likewise.io.read.sources import is_path
from likewise.keywords import as_tuple
from likewise.notices import counted, log
from likewise.store import index as store
from likewise.values.frames import as_text, column_of


@public
def add(self: Items[Any], source: o.Source, *, replace: o.Replace = False, id: Literal["none"] | None = None) -> None:
    """Add items. One with a known id replaces that item, and keeps its position.

    >>> notes = Collection(["storm at sea"])
    >>> notes.add(["calm sea"])
    >>> notes.ids
    [0, 1]

    Args:
        source: The items, in any form that `Collection` takes.
        id: With "none", all rows get new ids.

    Raises: `LikewiseError` if a compared column is missing, or if rows would replace items that are unlike them.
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


def remove(self: Items[Any], *ids: object) -> None:
    """Remove the items with these `ids`, given one by one or as a list.

    Raises: `ItemNotFoundError` if an id is unknown. Then no item is removed.
    """
    with self._changeable.editing() as runs:
        spelled = as_text(column_of("id", [each for given in ids for each in as_tuple(given)])).unique()
        changes.remove(runs, spelled)
    self._rows = self._pandas_index = None
    log.info("Removed %s.", counted(len(spelled), "item"))


@public
def sync(self: Items[Any], source: o.Source) -> syncing.Synced:
    """Make the items equal to those of a source, as a fresh build with the same settings would be.

    Only new and changed documents are parsed, and only new texts are counted or embedded.

    >>> notes = Collection({"id": ["a", "b"], "text": ["storm", "calm"]})
    >>> notes.sync({"id": ["c", "a"], "text": ["rain", "storm at sea"]})
    Synced(added=1, changed=1, removed=1)

    Args:
        source: All the items, in any form that `Collection` takes.

    Returns: The numbers of items that were `added`, `changed` and `removed`.
    Raises: `LikewiseError` if the source has no items, or lacks the id or a compared column. Then nothing changes.
    """
    backend = self._changeable if self._saved else self._changeable.holding(None)
    rows = found.records.frame if isinstance(found := corpus_or_source(source), Corpus) else found
    with backend.editing() as runs:
        if self._renumbers and (column := runs.head().records.roles.id):
            raise LikewiseError(f"`--id none` contradicts the index, which has the ids in {column!r}. Leave it out.")
        synced, is_written = syncing.sync(runs, rows)
    backend.sources += (source,) * (is_path(source) and source not in backend.sources)
    self._rows = self._pandas_index = None
    self._originals |= original_ids(source, backend.records.ids) if self._pandas else {}
    if is_written:
        log.info(
            "Added %s, changed %s, and removed %s.", counted(synced.added, "item"), *(f"{n:,}" for n in synced[1:])
        )
    else:
        log.info("Added 0 items, changed 0, and removed 0: already up to date.")
    return synced


@public
def learn(self: Items[Any], ratings: o.Ratings, **options: Unpack[o.Rated]) -> None:
    """Fit a model to many people's ratings and keep it, for `also_liked` and for one person's `recommend`.

    It replaces any earlier model, and is saved with the items. No user and no rating is saved.

    >>> notes = Collection({"id": ["a", "b", "c"], "text": ["storm", "calm", "rain"]})
    >>> notes.learn({"user": ["Ann", "Ann", "Bo"], "item": ["a", "c", "b"]})
    >>> notes.also_liked("a")["id"].to_list()
    ['c']

    Raises: `LikewiseError` if the ratings are those of one person, or if too few of them fit an item.
    """
    backend = self._changeable
    audience = self._ratings_cache.audience(backend, ratings, options)
    if (people := len(audience.ratings.users)) < 2 or audience.taste is None:
        raise LikewiseError("These are one person's ratings. If they are many people's, give `--rating-columns`.")
    backend.learn(audience.taste.learned(audience.corpus.records.spelled_ids))
    backend.sources += (ratings,) * (is_path(ratings) and ratings != "-")
    log.info("Learned from the ratings of %s.", counted(people, "user"))


@public
def save(self: Items[Any], path: o.Path, *, force: o.Force = False) -> None:
    """Write a saved index.

    Args:
        path: The file to write.

    Raises: `LikewiseError` if the file exists and `force` is not given, or if this collection is a view.
    """
    target, backend = pathlib.Path(path).expanduser(), self._changeable
    if not (self._saved and target.exists() and target.samefile(self._saved.index.path)):  # it is up to date
        store.save(backend.holding(None).corpus, target, force, backend.sources, backend.learned)


def is_current(self: Items[Any]) -> bool:
    """Check for changes to the saved index that this collection was opened from.

    Returns: False if another process or `Collection` has changed it since it was loaded, and else True.
    """
    return self._saved is None or self._saved.is_current()


def info(self: Items[Any]) -> dict[str, Any]:
    """Describe a saved index.

    Returns: A dict with its size and settings.
    Raises: `LikewiseError` if the collection was not opened from a saved index.
    """
    return self._index.info()


def check(self: Items[Any]) -> int:
    """Verify all of a saved index.

    Returns: The number of its items.
    Raises: `LikewiseError` if it is damaged, or if the collection was not opened from a saved index.
    """
    return self._index.check()
