"""Items in this process's memory."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from likewise.backends.base import Backend
from likewise.corpus.changes import Segments
from likewise.corpus.corpus import Corpus
from likewise.corpus.item_weights import ItemWeights


class MemoryBackend(Backend, Segments):
    """Holds all items as one segment. A change swaps the whole corpus, so that readers see one state."""

    last_has_room = True

    def __init__(self, corpus: Corpus, sources: tuple[Any, ...] = (), learned: ItemWeights | None = None) -> None:
        self._corpus, self.sources, self._lock = corpus, sources, threading.Lock()
        self._learned = learned

    def __reduce__(self) -> tuple[Any, ...]:
        return MemoryBackend, (self._corpus, self.sources, self._learned)

    @property
    def corpus(self) -> Corpus:
        return self._corpus

    @property
    def learned(self) -> ItemWeights | None:
        return self._learned

    def learn(self, learned: ItemWeights) -> None:
        with self._lock:
            self._learned = learned.among(self.records.spelled_ids)

    @contextmanager
    def editing(self) -> Iterator[Segments]:
        with self._lock:
            yield self

    def head(self) -> Corpus:
        return self._corpus.take(np.arange(0))

    def ids(self) -> list[pl.Series]:
        return [self.records.spelled_ids]

    def load(self, run: int) -> Corpus:
        return self._corpus

    def commit(self, runs: Sequence[int | Corpus], head: Corpus) -> None:
        if isinstance(changed := runs[0], Corpus):
            changed.check()
            self._corpus, self._learned = changed, self._learned and self._learned.among(changed.records.spelled_ids)
