"""Items in a saved index."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from likewise.backends.base import Backend
from likewise.corpus.changes import Runs
from likewise.corpus.corpus import Corpus
from likewise.store.index import Index


class Saved(Backend):
    """The items are loaded when first needed, and again after this object has changed the file."""

    def __init__(self, index: Index, columns: Sequence[str] | None, loaded: tuple[str, Corpus] | None = None) -> None:
        """`loaded` is the index's revision with its corpus."""
        self.index, self._columns, self.loaded, self.sources = index, columns, loaded, (index.path,)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Saved, (self.index, self._columns, self.loaded)

    @property
    def corpus(self) -> Corpus:
        if (loaded := self.loaded) is None:
            with self._lock:
                self.loaded = loaded = self.loaded or self.index.load(self._columns)
        return loaded[1]

    def template(self) -> Corpus:
        return self.index.template()

    @contextmanager
    def editing(self) -> Iterator[Runs]:
        with self._lock:
            with self.index.editing() as runs:
                yield runs
            self.loaded = None

    def is_current(self) -> bool:
        """Whether the file still holds what was loaded."""
        return (loaded := self.loaded) is None or self.index.revision() == loaded[0]
