import pathlib
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.running import run_job
from likewise.api.signatures import public
from likewise.backends.opening import joiner_of
from likewise.errors import LikewiseError
from likewise.io.write.writing import replacing
from likewise.pairs.restrictions import Restrictions

if TYPE_CHECKING:
    from likewise.topics.tables import TopicModel

_MAP_WRITERS = {".html": "likewise.topics.map_report:write_topic_map", ".png": "likewise.topics.map_picture:draw_map"}


@public
def topics(self: Items[Table], **options: Unpack[o.Topics]) -> Table:
    """Divide the items into named topics. Topic 1 is the largest, and outliers have topic 0.

    >>> Collection(["sea storm", "calm sea", "desert road", "long road", "opera"]).topics()["name"].to_list()
    ['sea', 'sea', 'road', 'road', '(outliers)']

    Returns: A table in source order: id, topic, name, fit. With `summary`: topic, size, name, items.
    Raises: `LikewiseError` if the extra `topics` is not installed.
    """
    return self._table(pl.concat(run_job(_topic_tables, [self], options)))


def _topic_tables(collections: Sequence[Items[Any]], options: Mapping[str, Any]) -> list[pl.DataFrame]:
    (items,) = collections
    path = pathlib.Path(options["map"]).expanduser() if "map" in options else None
    if path and path.suffix.lower() not in _MAP_WRITERS:
        raise LikewiseError(f"A map is written as {' or '.join(_MAP_WRITERS)}, not as {path.name!r}.")
    found = topics_of(items, options)
    if path:
        sources = [str(source) for source in items._backend.sources]
        name = pathlib.Path(sources[0]).name if sources else "the collection"
        with replacing(path, sources) as draft, draft.open("wb") as stream:
            resolve_name(_MAP_WRITERS[path.suffix.lower()])(stream, name, found.points(), found.summary())
    show: Any = options.get("show", ())
    return [found.summary() if options.get("summary") else found.listed(show)]


def topics_of(items: Items[Any], options: Mapping[str, Any]) -> "TopicModel":
    """The topics of a collection, from which its tables and its map are made."""
    from likewise.topics.tables import TopicModel, count_asked

    asked, backend = count_asked(options.get("topics")), items._backend
    return TopicModel(backend.local(), joiner_of(backend, Restrictions(), items._scale_for(options)), asked)
