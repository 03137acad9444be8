"""The command that finds shared passages."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import likewise
from likewise import options as o
from likewise.cli.options import Source, given, takes
from likewise.cli.output import Output
from likewise.cli.terminal import say
from likewise.settings import ROLES

if TYPE_CHECKING:
    import polars as pl

_OTHER = o.Other.__metadata__[0]  # type: ignore[attr-defined]
_CHARACTERS_ON_SCREEN = 60


@takes(o.Passages, o.Writing)
def passages(
    source: Source,
    other: Annotated[str | None, typer.Argument(metavar="[OTHER]", help=_OTHER.description)] = None,
    **options: Any,
) -> None:
    """Find the passages that documents share. A terminal shows a row for each pair; -o FILE.html writes a report."""
    output = Output(options, [source, other, *(options["template"] or ())], also=(".html",))
    asked = given(options, o.Passages)
    if output.form == "html":
        likewise.passages(source, other, report=output.path, **asked)
    elif output.form == "table" and not (options["excerpts"] and not options["summary"]):
        import polars as pl

        pairs = likewise.passages(source, other, **asked | {"summary": True})
        start = pl.col("longest_passage").str.head(_CHARACTERS_ON_SCREEN) + "…"
        output.write(pairs.with_columns(start))
        if len(pairs) and output.is_terminal:
            say("To read the passages side by side, add -o report.html. To list them, add --excerpts or -o FILE.csv.")
    else:
        output.write(likewise.passages(source, other, **asked))


def write_with_passages(output: Output, score: "pl.DataFrame", texts: list[str], options: dict[str, Any]) -> None:
    """Write the score of two texts with their shared passages, if any: as a second table, or else as a column."""
    # The other options choose the columns of a background.
    own = {name: value for name, value in options.items() if name not in ("id", "title", "merge_by", *ROLES)}
    found = likewise.passages(texts, excerpts=True, **own).drop("id", "other_id")
    if len(found) and output.form != "table":
        score = score.with_columns(passages=found.to_struct().implode())
    output.write(score)
    if len(found) and output.form == "table":
        print("\nShared passages")
        output.write(found)
