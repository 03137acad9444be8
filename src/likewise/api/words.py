from typing import Unpack

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.signatures import public
from likewise.keywords import picked
from likewise.results.tables import Wanted
from likewise.similarity import words as job


@public
def words(self: Items[Table], to: o.Word, **options: Unpack[o.Cut]) -> Table:
    """Find the words that go with a word.

    >>> films.words("toys", k=1)["term"].to_list()
    ['buzz']

    Returns: A table, best first: rank, term, score.
    Raises: `LikewiseError` if no item has the word.
    """
    return self._table(job.words(self._backend.corpus, to, picked(Wanted, options)))
