"""The state that the routes for duplicates, match and review share."""

import threading
from collections.abc import Sized
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from likewise.api.reviewing import Reviewed, as_option
from likewise.api.serve import Served, open_view
from likewise.backends.opening import Scale, is_saved, open_source
from likewise.corpus.two_tables import naming_side
from likewise.errors import LikewiseError
from likewise.io.read.sources import read_table
from likewise.server.answers import AnswerFile
from likewise.server.offers import Offers
from likewise.settings import Settings
from likewise.values.columns import find_column

MOST_ITEMS = 200_000


class ReviewState:
    """The other table, the decisions file, and the review of each state of the collection."""

    def __init__(self, collection: Served, offers: Offers) -> None:
        """An error that would make every review fail is raised here, while the service starts."""
        self._lock = threading.Lock()
        self._reviews = WeakKeyDictionary[Served, Reviewed]()
        sources = [*collection.sources, *filter(None, [offers.match])]
        with naming_side(1):
            self.other = _open_other(offers.match, collection, offers) if offers.match else None
        hidden_id = collection.hidden_id or (None if self.other is None else self.other.hidden_id)
        is_live = any(table is not None and table.path for table in (collection, self.other))
        path = offers.decisions and offers.decisions.expanduser()
        self.file = AnswerFile(path, sources, bool(offers.show), hidden_id, is_live) if path else None
        if self.file or self.other is not None:
            review = self.reviewed(collection).review
            review.question(self.file.check(review) if self.file else review.decisions({}))

    def reviewed(self, collection: Served) -> Reviewed:
        """The review of a collection. It is cached until the collection is reloaded."""
        with self._lock:
            if collection not in self._reviews:
                check_items(collection, self.other)
                self._reviews[collection] = collection.reviewed(self.other)
            return self._reviews[collection]

    def with_answers(self, collection: Served, options: dict[str, Any]) -> dict[str, Any]:
        """The options of a job, with the file's answers as its `decisions`, unless the job goes by score."""
        if not self.file or "min_score" in options or "k" in options:
            return options
        review = self.reviewed(collection).review
        return options | as_option(review, self.file.read(review))


def check_items(*tables: Sized | None) -> None:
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
