"""Items in a saved index."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from likewise.backends.base import Backend
from likewise.corpus.changes import Segments
from likewise.corpus.corpus import Corpus
from likewise.corpus.item_weights import ItemWeights
from likewise.store.index import Index, Loaded


class SavedBackend(Backend):
    """The items are loaded when first needed, and again after this object has changed the file."""

    def __init__(self, index: Index, columns: Sequence[str] | None, loaded: Loaded | None = None) -> None:
        self.index, self._columns, self.loaded, self.sources = index, columns, loaded, (index.path,)
        self._lock = threading.Lock()
        self._learned: tuple[Loaded, ItemWeights | None] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedBackend, (self.index, self._columns, self.loaded)

    @property
    def _state(self) -> Loaded:
        if (loaded := self.loaded) is None:
            with self._lock:
                self.loaded = loaded = self.loaded or self.index.load(self._columns)
        return loaded

    @property
    def corpus(self) -> Corpus:
        return self._state.corpus

    @property
    def learned(self) -> ItemWeights | None:
        """The weights learned from ratings. They are large and few jobs use them, so they are read on first use."""
        state, read = self._state, self._learned
        if read is None or read[0] is not state:
            self._learned = read = state, self.index.learned() if state.has_learned else None
        return read[1]

    def learn(self, learned: ItemWeights) -> None:
        with self._lock:
            self.index.learn(learned)
            self.loaded = None

    def template(self) -> Corpus:
        return self.index.template()

    @contextmanager
    def editing(self) -> Iterator[Segments]:
        with self._lock:
            with self.index.editing() as runs:
                yield runs
            self.loaded = None

    def is_current(self) -> bool:
        """Whether the file still holds what was loaded."""
        return (loaded := self.loaded) is None or self.index.revision() == loaded.revision
