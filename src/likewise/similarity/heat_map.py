"""Draw a square matrix of scores."""

import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import IO, Any

import numpy as np

from likewise.arrays import Array, starts_of
from likewise.errors import needing_extra
from likewise.notices import shortened

_LABELLED_UP_TO, _NUMBERED_UP_TO = 200, 16


def draw_heat_map(matrix: Array, labels: list[str], stream: IO[bytes], blocks: Sequence[tuple[str, int]] = ()) -> None:
    """Save a PNG. A small matrix has its scores in the cells, and a large one has only some of its labels.

    `blocks` are the names and sizes of runs of rows. They are outlined, and in a large matrix they are the labels.
    """
    with needing_extra("plot", "A heat map"):
        from matplotlib.figure import Figure
    size = len(labels)
    by_block = bool(blocks) and size > _LABELLED_UP_TO
    side = 11.0 if by_block else min(24.0, max(5.0, 2.5 + size * (0.55 if size <= _NUMBERED_UP_TO else 0.13)))
    figure = Figure(figsize=(side + 1, side), layout="constrained")
    axes = figure.subplots()
    # Scores within a topic are often under 0.1, which a scale up to 1 would leave white.
    top = (
        float(np.quantile(matrix[~np.eye(size, dtype=bool)], 0.99)) or 1.0 if blocks and size > _NUMBERED_UP_TO else 1.0
    )
    image = axes.imshow(matrix, cmap="Blues", vmin=0, vmax=top, interpolation="auto" if by_block else "nearest")
    figure.colorbar(image, label="score", shrink=0.7, extend="max" if top < 1 else "neither")
    edges = starts_of(np.array([count for _, count in blocks], int)) - 0.5
    for start, stop in pairwise(edges):
        axes.fill([start, stop, stop, start], [start, start, stop, stop], fill=False, color="darkorange", linewidth=0.8)
    step = -(-size // _LABELLED_UP_TO)
    shown = (edges[1:] + edges[:-1]) / 2 if by_block else np.arange(0, size, step)
    labels = [name for name, _ in blocks] if by_block else labels[::step]
    names = [shortened(label, 40) for label in labels]
    style: dict[str, Any] = {"fontsize": 9 if len(names) <= 40 else 7, "parse_math": False}
    axes.set_xticks(shown, names, rotation=45 if size <= 40 else 90, ha="right", rotation_mode="anchor", **style)
    axes.set_yticks(shown, names, **style)
    if size <= _NUMBERED_UP_TO:
        for row, scores in enumerate(matrix):
            for column, score in enumerate(scores):
                axes.text(column, row, f"{score:.2f}", ha="center", va="center", color="w" if score > 0.6 else "k")
    with warnings.catch_warnings(action="ignore"):  # about glyphs that the font lacks
        figure.savefig(stream, format="png", dpi=110)
