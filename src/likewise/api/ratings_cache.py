"""Cache a collection's models of ratings between calls."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from likewise.backends.base import Backend
from likewise.corpus.corpus import Corpus
from likewise.corpus.item_weights import ItemWeights
from likewise.io.read.objects import frame_from_object, is_pandas
from likewise.io.read.sources import is_path
from likewise.keywords import picked

if TYPE_CHECKING:  # every job has this cache, and few need the time that these take to load
    from likewise.recommender.item_weights import ItemModel
    from likewise.recommender.rating_matrix import RatingMatrix


class RatingsCache:
    """Holds the last model of many people's ratings. It is used again for the same corpus and the same ratings."""

    def __init__(self) -> None:
        self._kept: tuple[Any, RatingMatrix] | None = None
        self._restored: tuple[Corpus, ItemWeights, ItemModel] | None = None

    def __reduce__(self) -> tuple[Callable[[], RatingsCache], tuple[()]]:
        return RatingsCache, ()  # a copy starts empty

    def taste(self, backend: Backend, corpus: Corpus) -> ItemModel | None:
        """The model that `learn` has kept, if any, for the positions of `corpus`."""
        if (learned := backend.learned) is None:
            return None
        from likewise.recommender.item_weights import ItemModel

        ready = self._restored
        if not (ready and ready[0] is corpus and ready[1] is learned):
            self._restored = ready = corpus, learned, ItemModel.restored(learned, corpus.records.spelled_ids)
        return ready[2]

    def audience(self, backend: Backend, source: Any, options: Mapping[str, Any]) -> RatingMatrix:
        """The ratings in `source`, which are read and fitted only if they are not the last ones."""
        from likewise.recommender.rating_matrix import RatingMatrix
        from likewise.recommender.ratings import Rated, read_ratings

        source = frame_from_object(source) if is_pandas(source) else source
        corpus, digest, kept = backend.corpus, _digest(source), self._kept
        reading = picked(Rated, options)
        key = digest, repr(reading)
        last = kept[1] if kept and kept[1].corpus is corpus else None
        if kept and last and digest and kept[0] == key:
            return last
        ratings = read_ratings(source, corpus.records, reading)
        if len(ratings.users) == 1:
            return RatingMatrix(corpus, ratings, self.taste(backend, corpus))
        audience = last if last and last.holds(ratings) else RatingMatrix(corpus, ratings)
        if _digest(source) == digest:  # or else the file changed while it was read
            self._kept = key, audience
        return audience


def _digest(source: Any) -> tuple[str, bytes] | None:
    """A hash of a frame or a plain file. A file's size and times can stay the same when it changes."""
    if isinstance(source, pl.DataFrame) and pl.Object not in source.dtypes:
        return "", hashlib.sha256(source.write_ipc(None).getbuffer()).digest()
    if not is_path(source) or source == "-":
        return None
    try:
        if not (path := Path(source).expanduser()).is_file():
            return None
        with path.open("rb") as file:
            return str(path), hashlib.file_digest(file, "sha256").digest()
    except (OSError, RuntimeError):
        return None  # the reader explains what is wrong
