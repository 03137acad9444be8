"""Items in this process's memory."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from likewise.backends.base import Backend
from likewise.corpus.changes import Renumbering, Segments
from likewise.corpus.corpus import Corpus
from likewise.corpus.item_weights import ItemWeights
from likewise.io.read.outlines import Outline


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

    def fingerprints(self) -> Mapping[str, str]:
        return self._corpus.fingerprints or {}

    def outlines(self) -> Mapping[str, Outline]:
        return self._corpus.outlines or {}

    def commit(self, runs: Sequence[int | Corpus], head: Corpus, renumbering: Renumbering | None = None) -> None:
        changed, learned = runs[0] if isinstance(runs[0], Corpus) else self._corpus, self._learned
        changed.check()
        if learned:
            learned = learned.renamed(*renumbering) if renumbering else learned.among(changed.records.spelled_ids)
        fingerprints = self.fingerprints() if head.fingerprints is None else head.fingerprints
        outlines = self.outlines() if head.outlines is None else head.outlines
        self._corpus, self._learned = replace(changed, fingerprints=fingerprints, outlines=outlines), learned
