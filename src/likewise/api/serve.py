"""What the web service needs of a collection, beyond its public methods."""

from collections.abc import Mapping, Sequence
from os import fspath
from typing import Any

import polars as pl

from likewise.api.collection import Collection
from likewise.api.duplicates import suits_model, with_fields
from likewise.api.match import match_settings
from likewise.api.reviewing import Reviewed, matching, merging
from likewise.backends.opening import is_saved
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_settings
from likewise.corpus.views import read_view
from likewise.io.read.sources import is_path
from likewise.recommender.item_weights import ItemModel
from likewise.records.records import Records


class Served(Collection[pl.DataFrame]):
    """A collection that is being served. Its corpus and records hold no hidden column."""

    def __init__(self, collection: Collection[Any]) -> None:
        vars(self).update(vars(collection))
        self.given_id, self.hidden_id = self._given.id, self._hidden_id
        self.sources = [fspath(source) for source in self._backend.sources]

    @property
    def corpus(self) -> Corpus:
        return self._backend.corpus

    @property
    def records(self) -> Records:
        return self._backend.records

    @property
    def taste(self) -> ItemModel | None:
        """The model of ratings that `learn` has kept, if any."""
        return self._ratings_cache.taste(self._backend, self.corpus)

    def suits_review(self) -> bool:
        """Whether the model decides its duplicates by default, so that answers would improve them."""
        return bool(self.roles.fields) and suits_model(self._backend)

    def reviewed(self, right: "Served | None") -> Reviewed:
        """The review of its duplicates, or of its matches in `right`."""
        if right is not None:
            return matching(self.corpus, right.corpus, {})
        options = match_settings([self.corpus], {}).given() | {"id": self.roles.id or "none"}
        return merging([self.records.frame], options, with_fields(self.corpus))


def open_view(
    source: Any, show: Sequence[str], compare_hidden: Sequence[str], options: Mapping[str, Any]
) -> Collection[pl.DataFrame]:
    """As `Collection(source, **options).with_columns(...)`, but hidden texts are not counted. No `show` shows all."""
    if show and not is_saved(source):
        settings, sources = read_settings(options), (source,) * is_path(source)
        view = read_view(source, settings, Collection._showing(show, compare_hidden, sources))
        return Collection._viewing(view, settings, sources)
    whole: Collection[pl.DataFrame] = Collection(source, **options)
    if show or (whole._renumbers and whole.roles.id):  # an index keeps its ids, so only a view can number its rows
        return whole.with_columns(show or whole.columns, compare_hidden=compare_hidden)
    return whole
