"""The interface of a backend, which holds the items of a collection."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from likewise.corpus.changes import Segments
from likewise.corpus.corpus import Corpus
from likewise.corpus.item_weights import ItemWeights
from likewise.errors import LikewiseError
from likewise.records.records import Records
from likewise.settings import Settings


class Backend(ABC):
    """A collection's items, in memory, in a saved index or on a cluster."""

    sources: tuple[Any, ...] = ()  # the paths that the items were read from

    @property
    @abstractmethod
    def corpus(self) -> Corpus:
        """The corpus, loaded into this process. Raises an error if it is on a cluster."""

    @property
    def records(self) -> Records:
        """The ids and the columns that are held in this process."""
        return self.corpus.records

    @property
    def settings(self) -> Settings:
        """The options in force."""
        return self.corpus.settings

    @property
    def learned(self) -> ItemWeights | None:
        """The model of many people's ratings that is kept with the items."""
        return None

    def learn(self, learned: ItemWeights) -> None:
        """Keep this model in place of any other."""
        raise LikewiseError("Ratings cannot be learned on a cluster.")

    def holding(self, columns: Sequence[str] | None, where: str | None = None) -> "Backend":
        """The same items, with the columns that a job and its condition read. None stands for all."""
        if columns is None and self.records.dropped:
            raise LikewiseError("This needs all the columns, so make the Collection without keep=.")
        return self

    def local(self) -> Corpus:
        """The corpus in this process, counted again if it is on a cluster."""
        return self.corpus

    def template(self) -> Corpus:
        """A corpus that further rows can be counted for. It need not hold the items."""
        return self.corpus

    @abstractmethod
    def editing(self) -> AbstractContextManager[Segments]:
        """Lock the items for one change, and yield them."""
