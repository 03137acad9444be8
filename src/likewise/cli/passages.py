from typing import Annotated

from likewise import options as o
from likewise.cli.command import Given, Source, argument, takes
from likewise.cli.terminal import say
from likewise.keywords import checked, declared

_CHARACTERS_ON_SCREEN = 60


@takes(o.Passages, o.Writing)
def passages(given: Given, source: Source, other: Annotated[str | None, argument("[OTHER]", o.OTHER)] = None) -> None:
    """Find the passages that documents share. A terminal shows a row for each pair; -o FILE.html writes a report."""
    from likewise.api.passages import passage_batches

    output, sources = given.output(source, other, also=(".html",)), [source] if other is None else [source, other]
    options = checked(given.of(o.Passages), declared(o.Passages))
    if output.form == "html":
        passage_batches(sources, options | {"report": output.path})
    elif output.form == "table" and "excerpts" not in given:
        import polars as pl

        pairs = pl.concat(passage_batches(sources, options | {"summary": True}))
        output.write(pairs.with_columns(pl.col("longest_passage").str.head(_CHARACTERS_ON_SCREEN) + "…"))
        if len(pairs) and output.is_terminal:
            say("To read the passages side by side, add -o report.html. To list them, add --excerpts or -o FILE.csv.")
    else:
        output.write(passage_batches(sources, options))
