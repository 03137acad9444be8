"""Draw a square matrix of scores."""

import warnings
from typing import IO, Any

from likewise.arrays import Array
from likewise.errors import missing_extra

_LABELLED_UP_TO, _NUMBERED_UP_TO = 200, 16


def draw_heat_map(matrix: Array, labels: list[str], stream: IO[bytes]) -> None:
    """Save a PNG. A small matrix has its scores in the cells, and a large one has only some of its labels."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise missing_extra("plot", "A heat map") from None
    size = len(labels)
    side = min(24.0, max(5.0, 2.5 + size * (0.55 if size <= _NUMBERED_UP_TO else 0.13)))
    figure = Figure(figsize=(side + 1, side), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(matrix, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    figure.colorbar(image, label="score", shrink=0.7)
    shown = range(0, size, -(-size // _LABELLED_UP_TO))
    names = [labels[at] if len(labels[at]) <= 32 else labels[at][:31] + "…" for at in shown]
    style: dict[str, Any] = {"fontsize": 9 if size <= 40 else 7, "parse_math": False}
    axes.set_xticks(shown, names, rotation=45 if size <= 40 else 90, ha="right", rotation_mode="anchor", **style)
    axes.set_yticks(shown, names, **style)
    if size <= _NUMBERED_UP_TO:
        for row, scores in enumerate(matrix):
            for column, score in enumerate(scores):
                axes.text(column, row, f"{score:.2f}", ha="center", va="center", color="w" if score > 0.6 else "k")
    with warnings.catch_warnings(action="ignore"):  # about glyphs that the font lacks
        figure.savefig(stream, format="png", dpi=110)
