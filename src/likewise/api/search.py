from typing import Unpack

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.signatures import public
from likewise.errors import LikewiseError
from likewise.keywords import picked
from likewise.results.tables import Wanted


@public
def search(self: Items[Table], query: o.Query = None, **options: Unpack[o.Search]) -> Table:
    """Find the items that answer some words, by BM25.

    >>> films.search('"great white" shark -robot', k=1)["title"].to_list()
    ['Jaws']

    Returns: A table, best first: rank, id, score. With `queries`, its first column is query_id.
    Raises: `LikewiseError` unless just one of `query` and `queries` is given, or if the query has no word.
    """
    from likewise.search import searcher as job
    from likewise.search.judgements import read_queries
    from likewise.search.syntax import parse

    if (query is None) == (options.get("queries") is None):
        raise LikewiseError("Say what to look for: either one query, or many with `--queries FILE`.")
    if query is not None and not parse(query).words:
        raise LikewiseError("The query has no word to look for. A -word only leaves items out.")
    ids, texts = read_queries(options["queries"]) if query is None else (None, [query])
    # `Wanted` refuses a min_score far above 1, but BM25 has no upper limit.
    corpus, wanted = self._backend.corpus, picked(Wanted, options | {"min_score": None})
    searcher = job.Searcher(corpus, wanted.k, options.get("min_score"), options.get("where"))
    return self._table(job.search(corpus, searcher, texts, ids, wanted))
