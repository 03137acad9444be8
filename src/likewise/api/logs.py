"""`recommend` and `also_liked` for a log that has no catalogue."""

from collections.abc import Mapping
from typing import Any, Unpack

from likewise import options as o
from likewise.api.collection import Collection
from likewise.api.signatures import public
from likewise.corpus.reading import read_settings
from likewise.errors import LikewiseError, flag
from likewise.io.read.objects import is_pandas
from likewise.io.read.sources import read_table
from likewise.keywords import declared
from likewise.notices import silenced
from likewise.recommender.catalogue import NO_CONTENT, catalogue_of
from likewise.schema.logs import log_columns


@public
def recommend(log: o.Source, **options: Unpack[o.RecommendFromLog]) -> Any:
    """Recommend items to each person or basket in a log of ratings, plays or purchases, with no catalogue.

    >>> recommend({"order": [1, 1, 2, 2, 3], "product": ["tea", "milk", "tea", "milk", "tea"]})["user", "id"].rows()
    [(3, 'milk')]

    Args:
        log: A table with a row for each person and item, and perhaps a rating or a count, and a date.

    Returns: A table: user, rank, id, score.
    Raises: `LikewiseError` if the log's columns cannot be told, or if a `user` is not in it.
    """
    items, ratings = items_in(log, options)
    return items.recommend(**_of(o.Recommend, options) | ratings)


@public
def also_liked(log: o.Source, to: o.To = (), **options: Unpack[o.AlsoLikedFromLog]) -> Any:
    """Find what the people in a log who liked some items also liked, with no catalogue.

    >>> also_liked({"order": [1, 1, 2, 3], "product": ["tea", "milk", "tea", "jam"]}, "tea")["id"].to_list()
    ['milk']

    Returns: A table, best first: rank, id, score.
    Raises: `LikewiseError` if the log's columns cannot be told, and `ItemNotFoundError` if a name fits no item.
    """
    items, ratings = items_in(log, options)
    items.learn(**_of(o.Logged, options) | ratings)
    return items.also_liked(to, **_of(o.AlsoLiked, options))


def items_in(log: Any, options: Mapping[str, Any]) -> tuple[Collection[Any], dict[str, Any]]:
    """A log's items, and the options that give the log to them as their ratings."""
    if unused := options.keys() & {"on", "weights", "diversity", *declared(o.Comparing)} - {
        "title",
        "threads",
        *declared(o.Reading),
    }:
        raise LikewiseError(f"`{flag(min(unused))}` has no effect without a catalogue.")
    frame = read_table(log, read_settings(options))
    columns = log_columns(frame, options.get("rating_columns"))
    catalogue = catalogue_of(frame, columns)
    with silenced():
        items = Collection(
            catalogue, id=columns.item, tags=NO_CONTENT, title=options.get("title"), threads=options.get("threads")
        )
    items._pandas = is_pandas(log)
    return items, {"ratings": frame, "on": f"{columns.item}={columns.item}"}


def _of(group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in declared(group)}
