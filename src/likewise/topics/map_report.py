"""The map of `topics`: its data, and the HTML file that draws it."""

from typing import IO, Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.io.write.report import write_report

# Of middle lightness, so that each shows on white and on near black.
_COLOURS = (
    *("#3b7ddd", "#ee7f1b", "#2fa353", "#df3f48", "#9a63d8", "#17b0c2", "#e566b4", "#c2a608"),
    *("#a5673f", "#86b81f", "#12877c", "#b53a8c", "#6fa9ee", "#f08c7c", "#6b63e8", "#7a8424"),
)
_GREY = "#8f949c"
_SIDE = 10_000


def map_data(points: pl.DataFrame, topics: pl.DataFrame) -> dict[str, Any]:
    """What `web/map.js` draws: `points` and `topics`, each as a list for each column.

    Args:
        points: A row for each item: `id`, `title`, `text`, `topic`, `fit`, `x` and `y`.
        topics: A row for each topic: `topic`, `name` and `size`. Topic 0 holds the outliers.

    Places become whole numbers from 0 to 10,000. Each topic gains a `colour`, and the `x`, `y` and `radius` of
    its most crowded part, where its label goes.
    """
    places = points.select("x", "y").to_numpy().astype(np.float64)
    places -= places.min(axis=0)
    places = np.rint(places * (_SIDE / (places.max() or 1))).astype(np.int64)
    numbers = points["topic"].to_numpy()
    labels = np.array([_densest(places[numbers == topic]) for topic in topics["topic"]])
    colours = _colours(topics["topic"].to_numpy(), labels[:, :2])
    return {
        "points": points.select("id", "title", "text", "topic", pl.col("fit").cast(pl.Float64).round(3))
        .with_columns(x=places[:, 0], y=places[:, 1])
        .to_dict(as_series=False),
        "topics": topics.select("topic", "name", "size")
        .with_columns(x=labels[:, 0], y=labels[:, 1], radius=labels[:, 2], colour=pl.Series(colours))
        .to_dict(as_series=False),
    }


def write_topic_map(stream: IO[bytes], name: str, points: pl.DataFrame, topics: pl.DataFrame) -> None:
    """Write the map of the collection `name` as one HTML file. `map_data` describes the tables."""
    write_report(
        stream,
        f"Topics of {name}",
        map_data(points, topics),
        styles=("theme.css", "map.css", "map-report.css"),
        scripts=("dom.js", "map-canvas.js", "map-gestures.js", "map.js", "map-report.js"),
    )


def _densest(places: Array) -> Array:
    """The x, y and radius of the most crowded part. The mean of a topic in two parts would be in neither."""
    sample = places[:: -(-len(places) // 300)]
    distances = np.linalg.norm(sample[:, None] - sample, axis=2)
    near = distances <= np.quantile(distances, 0.4 + 0.6 / len(sample), method="lower")  # past the diagonal's zeros
    middle = np.median(sample[near[near.sum(axis=1).argmax()]], axis=0)
    return np.append(middle, np.median(np.linalg.norm(sample - middle, axis=1))).astype(np.int64)


def _colours(topics: Array, labels: Array) -> list[str]:
    """Each topic in turn takes an unused colour, or else the one whose nearest use is farthest away."""
    clear = np.full((len(_COLOURS), len(topics)), np.inf)
    colours = []
    for at, topic in enumerate(topics):
        best = clear[:, at].argmax()
        clear[best] = np.minimum(clear[best], np.linalg.norm(labels - labels[at], axis=1))
        colours.append(_COLOURS[best] if topic else _GREY)
    return colours
