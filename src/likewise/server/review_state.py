"""What the routes for duplicates, matches and their review share."""

import shlex
import threading
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from likewise import LikewiseError
from likewise.api.serve import Served, open_view
from likewise.backends.opening import Scale, is_saved, open_source
from likewise.corpus.two_tables import naming_side
from likewise.io.read.sources import read_table
from likewise.linkage.review.decisions import Decisions, read_decisions
from likewise.linkage.review.questions import Review
from likewise.server.answers import AnswerFile
from likewise.server.service import Service
from likewise.settings import Settings
from likewise.values.columns import find_column

MOST_ITEMS = 200_000


class ReviewState:
    """The other table, the decisions file, and the review of each state of the collection."""

    def __init__(self, service: Service) -> None:
        """Refuse now, to the owner, what would make every review fail."""
        self._name, offers, collection = service.name, service.offers, service.live.current()
        self._offers, self._lock = offers, threading.Lock()
        self._reviews = WeakKeyDictionary[Served, Review]()
        sources = [*collection.sources, *filter(None, [offers.match])]
        with naming_side(1):
            self.other = _other(offers.match, collection, offers.show) if offers.match else None
        hidden_id = collection.hidden_id or (None if self.other is None else self.other.hidden_id)
        path = offers.decisions and offers.decisions.expanduser()
        self.file = AnswerFile(path, sources, bool(offers.show), hidden_id) if path else None
        if self.file or self.other is not None:
            review = self.review(collection)
            review.question(self.file.check(review) if self.file else self.decisions(review))

    def review(self, collection: Served) -> Review:
        """It is made once for each state."""
        with self._lock:
            if collection not in self._reviews:
                check_items(collection, self.other)
                self._reviews[collection] = collection.review(self.other)
            return self._reviews[collection]

    def decisions(self, review: Review) -> Decisions:
        """The answers so far."""
        return self.file.read(review) if self.file else read_decisions(None, review.sides)

    def command(self) -> str:
        """How to use the answers, or with no file for them, how to start the service with one."""
        other = [Path(self._offers.match).name] if self._offers.match else []
        if not self.file:
            start = shlex.join(["likewise", "serve", self._name, *["--match"] * len(other), *other])
            return " ".join(filter(None, [start, self._offers.options, "--decisions answers.csv"]))
        if other:
            words = ["match", self._name, *other, "--decisions", self.file.path.name, "-o", "matches.csv"]
        else:
            words = ["duplicates", self._name, "--decisions", self.file.path.name, "--groups", "-o", "groups.csv"]
        return shlex.join(["likewise", *words])


def check_items(*tables: Served | None) -> None:
    """Refuse tables with no rows, or with too many."""
    sizes = [len(table) for table in tables if table is not None]
    if not all(sizes):
        raise LikewiseError("There are no items.")
    if sum(sizes) > MOST_ITEMS:
        raise LikewiseError(
            f"The service compares at most {MOST_ITEMS:,} items with each other. "
            "Use the command `likewise duplicates` or `likewise match`."
        )


def _other(source: str, collection: Served, show: tuple[str, ...]) -> Served:
    """It is read with the collection's options. `show` hides its columns too, and `--id none` its ids."""
    given_id = collection.given_id
    options = {"id": given_id} if given_id == "none" else {}
    table: Any = source
    if is_saved(source):
        columns = open_source(source, Settings(), Scale()).records.frame.columns if show else []
    else:
        table = read_table(source, collection.corpus.settings.for_reading(1))
        columns = table.columns
        if given_id and not collection.path and find_column(given_id, columns):
            options = {"id": given_id}
    shown = [name for name in show if find_column(name, columns)]
    if show and not shown:
        raise LikewiseError("It has none of the columns that `--show` names, so there is nothing to compare.")
    return Served(open_view(table, shown, (), options))
