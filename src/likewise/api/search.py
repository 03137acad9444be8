from collections.abc import Callable, Sequence
from os import fspath
from typing import TYPE_CHECKING, Any, Unpack

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.signatures import public
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_corpus
from likewise.errors import LikewiseError
from likewise.io.read.sources import WholePage, is_page
from likewise.keywords import picked
from likewise.notices import silenced
from likewise.values.caching import cached_on_owner

if TYPE_CHECKING:
    from likewise.search.interpretation import Interpretation


@public
def search(self: Items[Table], query: o.Query = None, **options: Unpack[o.Search]) -> Table:
    """Find the items that answer some words, by BM25.

    >>> films.search('"great white" shark -robot', k=1)["title"].to_list()
    ['Jaws']

    Returns: A table, best first: rank, id, score, snippet; for documents also heading and page. With `queries`,
        its first column is query_id.
    Raises: `LikewiseError` unless just one of `query` and `queries` is given, or if the query has no word.
    """
    from likewise.search.judgements import read_queries
    from likewise.search.places import search_places
    from likewise.search.section_ranking import Asked
    from likewise.search.syntax import parse

    if (query is None) == (options.get("queries") is None):
        raise LikewiseError("Say what to look for: either one query, or many with `--queries FILE`.")
    if query is not None and not parse(query).words:
        raise LikewiseError("The query has no word to look for. A -word only leaves items out.")
    ids, texts = read_queries(options["queries"]) if query is None else (None, [query])
    return self._table(search_places(_corpus_of(self), texts, ids, picked(Asked, options)))


def marker_of(items: Items[Any], query: str) -> Callable[[str], list[tuple[int, int]]]:
    """A function that finds a query's words in a snippet or a heading."""
    from likewise.search.places import marker

    return marker(_corpus_of(items), query)


def interpretation_of(
    items: Items[Any], query: str, where: str | None, show: Sequence[str], k: int
) -> "Interpretation":
    """How `search` reads a query: the words that it corrects or cannot find, and the items that the query names."""
    from likewise.search.interpretation import interpret

    return interpret(_corpus_of(items), query, where, show, k)


def _corpus_of(items: Items[Any]) -> Corpus:
    """One Markdown or HTML file is searched as a document, though other jobs take its lines as the items."""
    corpus, sources = items._backend.corpus, items._backend.sources
    is_as_read = corpus.records.frame.columns == ["text"] and corpus.records.next_id == len(corpus)
    if is_as_read and not items._is_view and len(sources) == 1 and is_page(sources[0]):
        return _as_document(corpus, fspath(sources[0]))
    return corpus


@cached_on_owner
def _as_document(lines: Corpus, path: str) -> Corpus:
    with silenced():
        return read_corpus(WholePage(path), lines.settings)
