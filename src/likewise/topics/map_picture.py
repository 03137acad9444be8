"""The map of `topics` as a still picture."""

import textwrap
import warnings
from contextlib import suppress
from typing import IO, Any

import numpy as np
import polars as pl

from likewise.errors import needing_extra
from likewise.notices import counted, log, shortened
from likewise.topics.map_report import map_data

_LISTED = 36  # topics that are named
_INK, _FAINT = "#1d2129", "#5f6672"
_STEPS = sorted(((x, y) for x in (0, -0.3, 0.3) for y in (0, -0.4, 0.4, -0.8, 0.8)), key=lambda step: np.hypot(*step))


def draw_map(stream: IO[bytes], name: str, points: pl.DataFrame, topics: pl.DataFrame) -> None:
    """Save a PNG of the map, with a key to the largest topics. `map_data` describes the tables."""
    with needing_extra("topics", "A picture of the map"):
        from matplotlib import rc_context
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure
    data = map_data(points, topics)
    name = name.encode(errors="replace").decode()  # a file name that is not UTF-8 holds lone surrogates
    rows = pl.DataFrame(data["topics"]).to_dicts()
    named = [row for row in rows if row["topic"]]
    fonts = _fonts(name + "".join(topics["name"]))
    style: Any = {"font.family": fonts, "text.parse_math": False, "text.usetex": False, "text.color": _INK}
    with rc_context(style), warnings.catch_warnings(action="ignore"):  # about glyphs that no font has
        figure = Figure(figsize=(12, 8), dpi=150, facecolor="white")
        FigureCanvasAgg(figure)
        figure.text(0.02, 0.955, shortened(f"Topics of {name}", 70), size=16)
        summary = f"{counted(len(points), 'item')} in {counted(len(named), 'topic')}."
        figure.text(0.02, 0.925, f"{summary} Similar items lie close together.", size=10, color=_FAINT)
        axes = figure.add_axes((0.02, 0.02, 0.65, 0.88))
        _draw_points(axes, data["points"], {row["topic"]: row["colour"] for row in rows})
        _draw_labels(axes, named[:_LISTED])
        _draw_key(figure.add_axes((0.685, 0.02, 0.3, 0.88)), named, rows[len(named) :])
        figure.savefig(stream, format="png", dpi="figure")


def _fonts(text: str) -> list[str]:
    """matplotlib's own font, then installed fonts that have the characters which it lacks."""
    from matplotlib.font_manager import findfont, findSystemFonts, fontManager, get_font

    families = ["DejaVu Sans"]
    lacking = set(map(ord, filter(str.isprintable, text))) - get_font(findfont(families[0])).get_charmap().keys()
    offers = []
    # matplotlib's own list of fonts is a cache, without those that were installed later.
    for path in findSystemFonts() if lacking else ():
        with suppress(OSError, RuntimeError):  # a file that FreeType cannot read
            font = get_font(path)
            if font.scalable and (found := lacking & font.get_charmap().keys()):
                offers.append((-len(found), font.style_name != "Regular", path, font.family_name, found))
    for *_, path, family, found in sorted(offers):
        if lacking & found:
            fontManager.addfont(path)
            families.append(family)
            lacking -= found
    if lacking:
        log.warning("No installed font has %r, so the picture shows a box. Install a font for it.", chr(min(lacking)))
    return families


def _draw_points(axes: Any, points: dict[str, list[Any]], colours: dict[int, str]) -> None:
    from matplotlib.colors import to_rgba_array

    order = np.random.default_rng(0).permutation(len(points["x"]))  # so that no topic lies on top of the others
    x, y, topic = (np.array(points[column])[order] for column in ("x", "y", "topic"))
    area = np.clip(1100 / len(x) ** 0.6, 1.5, 70)
    axes.scatter(x, y, s=area, c=to_rgba_array([colours[number] for number in topic]), alpha=0.8, linewidths=0)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.04)
    axes.invert_yaxis()  # as in the browser
    axes.set_axis_off()
    axes.apply_aspect()


def _draw_labels(axes: Any, topics: list[dict[str, Any]]) -> None:
    """The largest topics choose first. A label steps aside from earlier ones, and is left out if it finds no room."""
    taken: list[Any] = []
    frame = axes.get_window_extent().padded(20)
    scale = axes.get_window_extent().width / np.ptp(axes.get_xlim())
    for topic in topics:
        words = topic["name"].split(", ")[: 3 if len(topics) <= 20 else 2]
        label = axes.annotate(
            textwrap.fill(", ".join(words), 22, max_lines=2, placeholder="…"),
            (topic["x"], topic["y"]),
            (0, 0),
            textcoords="offset pixels",
            ha="center",
            va="center",
            size=11 if len(topics) <= 12 else 9,
            bbox={"boxstyle": "round,pad=0.25", "facecolor": "#ffffffd9", "edgecolor": topic["colour"]},
        )
        box = label.get_window_extent().padded(6)
        radius = topic["radius"] * scale
        lift = 1.5 * radius + 0.6 * box.height if radius < 0.7 * box.height else 0  # it would hide a small topic
        for across, up in _STEPS:
            step = (across * box.width, up * box.height + lift)
            moved = box.translated(*step)
            if frame.contains(*moved.min) and frame.contains(*moved.max) and not moved.count_overlaps(taken):
                label.set_position(step)
                taken.append(moved)
                x, y = topic["x"], topic["y"]  # a line leads back from a label that has moved
                line = [x, x + step[0] / scale], [y, y - step[1] / scale]
                axes.plot(*line, color=_FAINT, linewidth=0.7, scalex=False, scaley=False)
                break
        else:
            label.remove()


def _draw_key(axes: Any, named: list[dict[str, Any]], outliers: list[dict[str, Any]]) -> None:
    rows = named[:_LISTED]
    if rest := named[_LISTED:]:
        size = sum(row["size"] for row in rest)
        rows.append({"name": counted(len(rest), "smaller topic"), "size": size, "colour": "none"})
    axes.set(xlim=(0, 1), ylim=(max(len(rows) + 1, 24), -1))
    axes.set_axis_off()
    for at, row in enumerate(rows + outliers):
        axes.scatter(0.02, at, s=55, color=row["colour"], linewidths=0)
        size = axes.text(1, at, f"{row['size']:,}", size=9.5, ha="right", va="center", color=_FAINT)
        text = axes.text(0.06, at, shortened(row["name"], 200), size=9.5, va="center")
        while text.get_window_extent().x1 > size.get_window_extent().x0 - 10:
            shown = text.get_text()
            text.set_text(shown.rpartition(", ")[0] or shortened(shown, len(shown) - 1))
