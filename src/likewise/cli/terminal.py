"""Show results and notices to a person. Control characters in the data are replaced."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from likewise.errors import for_command
from likewise.notices import log

if TYPE_CHECKING:
    import polars as pl

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ROWS_SHOWN = 1000
_TERMS_SHOWN = 4


def harmless(text: str) -> str:
    """The text without control characters, but for tabs and line feeds."""
    return _CONTROLS.sub("\ufffd", text)


def say(message: str) -> None:
    """Print a line on standard error."""
    print(harmless(message), file=sys.stderr)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(for_command(vars(record)["template"]))


def show_notices() -> None:
    """Send all of likewise's notices to standard error."""
    log.handlers = [_Notices()]
    log.setLevel(logging.INFO)
    logging.getLogger("distributed.client").disabled = True  # it logs tracebacks of what likewise says in a sentence


def phrase(parts: list[dict[str, Any]]) -> str:
    """The largest parts of a score in a few words: 'director: ridley scott 0.13; plot: crew 0.05, ship 0.04'."""
    shown = [part for part in parts if not part["term"].startswith(("(other ", "(prior"))][:_TERMS_SHOWN]
    shown = [part for part in shown if abs(part["share"]) >= 0.005] or shown[:1]
    several_fields = len({part["field"] for part in parts}) > 1
    groups: dict[str, dict[str, list[str]]] = {}
    for part in shown:
        verb = "because you liked" if part["share"] > 0 else "despite"
        cause = f"{verb} {part['because']}: " if part.get("because") else ""
        name = part["term"] if part["term"] == part["other_term"] else f"{part['term']} ~ {part['other_term']}"
        field = f"{part['field']}: " if several_fields else ""
        groups.setdefault(cause, {}).setdefault(field, []).append(f"{name} {part['share']:.2f}")
    return " | ".join(
        cause + "; ".join(field + ", ".join(terms) for field, terms in fields.items())
        for cause, fields in groups.items()
    )


def _evidence_line(part: dict[str, Any]) -> str:
    """Such as '+12.1 phone: 555 0101 / 555-0101'."""
    first, second = (_cell("", part[side], 40) or "(empty)" for side in ("term", "other_term"))
    values = f": {first} / {second}" if not part["field"].startswith("(") else ""
    return f"{part['weight']:+5.1f} {_cell('', part['field'])}{values}"


def _cell(name: str, value: Any, most: int = 300) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        if name == "why" and value and "weight" in value[0]:
            return "\n".join(_evidence_line(p) for p in value if abs(p["weight"]) >= 0.05 or p["field"][:1] != "(")
        if name == "items":
            return "\n".join(_cell("", each) for each in value)
        value = phrase(value) if name == "why" else ", ".join(map(str, value))
    if isinstance(value, float) and name not in ("id", "other_id"):
        value = f"{value:.4f}"
    text = " ".join(str("" if value is None else value)[:2000].split())
    return harmless(text if len(text) <= most else text[: most - 1] + "…")


def print_table(
    frames: Iterable["pl.DataFrame"], marks: Mapping[str, Callable[[str], list[tuple[int, int]]]] | None = None
) -> None:
    """Print batches as one table. On a terminal, a long one is cut short with a notice.

    `marks` has, for some columns, a function that gives the spans of a cell that are to stand out.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def drawn_cell(name: str, value: Any) -> Text:
        text = Text(_cell(name, value))
        for start, stop in marks[name](text.plain) if marks and name in marks else ():
            text.stylize("bold underline", start, stop)
        return text

    on_terminal = sys.stdout.isatty()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    total = 0
    for frame in frames:
        if not table.columns:
            for column in frame:
                numeric = column.dtype.is_numeric()
                header = Text(_cell("", column.name))
                table.add_column(header, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
        for row in (frame.head(max(0, _ROWS_SHOWN - total)) if on_terminal else frame).iter_rows():
            table.add_row(*(drawn_cell(name, value) for name, value in zip(frame.columns, row, strict=True)))
        total += len(frame)
    console = Console(width=None if on_terminal else 100_000)
    if on_terminal and len(table.columns) > console.width // 8:  # too many to squeeze in: let the lines run on
        console = Console(width=100_000)
    with console.capture() as drawn:
        console.print(table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))
    if total > table.row_count:
        say(f"Showing {table.row_count:,} of {total:,} rows. Use -o FILE or --format csv for all.")
    elif not total:
        say("Nothing found.")
