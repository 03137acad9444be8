"""The state that the routes for duplicates, match and review share."""

import shlex
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from likewise.api.serve import Served, open_view
from likewise.backends.opening import Scale, is_saved, open_source
from likewise.corpus.two_tables import naming_side
from likewise.errors import LikewiseError, flag
from likewise.io.read.sources import read_table
from likewise.linkage.review.decisions import Decisions, read_decisions
from likewise.linkage.review.questions import Review
from likewise.server.answers import AnswerFile
from likewise.server.offers import Offers
from likewise.server.workers import Ahead
from likewise.settings import Settings
from likewise.values.columns import find_column

MOST_ITEMS = 200_000


class ReviewState:
    """The other table, the decisions file, and the review of each state of the collection."""

    def __init__(self, collection: Served, name: str, offers: Offers) -> None:
        """An error that would make every review fail is raised here, while the service starts."""
        self._name, self._offers, self._lock = name, offers, threading.Lock()
        self._reviews, self.ahead = WeakKeyDictionary[Served, Review](), Ahead()
        sources = [*collection.sources, *filter(None, [offers.match])]
        with naming_side(1):
            self.other = _open_other(offers.match, collection, offers) if offers.match else None
        hidden_id = collection.hidden_id or (None if self.other is None else self.other.hidden_id)
        path = offers.decisions and offers.decisions.expanduser()
        self.file = AnswerFile(path, sources, bool(offers.show), hidden_id) if path else None
        if self.file or self.other is not None:
            review = self.review(collection)
            review.question(self.file.check(review) if self.file else self.decisions(review))

    def review(self, collection: Served) -> Review:
        """The review of a collection. It is cached until the collection is reloaded."""
        with self._lock:
            if collection not in self._reviews:
                check_items(collection, self.other)
                self._reviews[collection] = collection.review(self.other)
            return self._reviews[collection]

    def decisions(self, review: Review) -> Decisions:
        """The answers so far."""
        return self.file.read(review) if self.file else read_decisions(None, review.sides)

    def with_answers(self, collection: Served, options: dict[str, Any]) -> dict[str, Any]:
        """The options of a job, with the answers so far as its `decisions`, unless the job goes by score."""
        if not self.file or "min_score" in options or "k" in options:
            return options
        review = self.review(collection)
        pairs = zip(*(side.tolist() for side in self.decisions(review)), strict=True)
        rows = [(*review.ids((row, other)), "yes" if same else "no") for row, other, same in pairs]
        return options | {"decisions": rows} if rows else options

    def command(self) -> str:
        """The command that uses the answers. With no file of answers, the command that starts the service with one."""
        other = [Path(self._offers.match).name] if self._offers.match else []
        if not self.file:
            start = shlex.join(["likewise", "serve", self._name, *["--match"] * len(other), *other])
            return " ".join(filter(None, [start, self._offers.options, "--decisions answers.csv"]))
        if other:
            words = ["match", self._name, *other, "--decisions", self.file.path.name, "-o", "matches.csv"]
        else:
            words = ["duplicates", self._name, "--decisions", self.file.path.name, "--groups", "-o", "groups.csv"]
        reading = [word for name, value in self._offers.reading.items() for word in (flag(name), value)]
        return shlex.join(["likewise", *words, *reading])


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


def _open_other(source: str, collection: Served, offers: Offers) -> Served:
    """Open the table of `--match` with the collection's options. `--show` and `--id none` apply to it too."""
    given_id, show = collection.given_id, offers.show
    options = {"id": given_id} if given_id == "none" else {}
    table: Any = source
    if is_saved(source):
        columns = open_source(source, Settings(), Scale()).records.frame.columns if show else []
    else:
        table = read_table(source, replace(collection.corpus.settings, **offers.reading).for_reading(1))
        columns = table.columns
        if given_id and not collection.path and find_column(given_id, columns):
            options = {"id": given_id}
    shown = [name for name in show if find_column(name, columns)]
    if show and not shown:
        raise LikewiseError("It has none of the columns that `--show` names, so there is nothing to compare.")
    return Served(open_view(table, shown, (), options))
