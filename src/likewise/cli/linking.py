"""The commands that find the same thing twice: in one table, or in two."""

from typing import Annotated, Any

import typer

from likewise import options as o
from likewise.cli.asking import load
from likewise.cli.options import Source, given, takes
from likewise.cli.output import Output
from likewise.keywords import checked, declared
from likewise.settings import Settings


@takes(o.Duplicates, o.Writing, o.Comparing)
def duplicates(source: Source, min_score: o.MinScore = None, **options: Any) -> None:
    """Find duplicates. With no --min-score, likewise decides which records are the same, and prose must score 0.8."""
    output = Output(
        options, [source, options["new"], *(options["decisions"] or ())], also=(".txt",) if options["unique"] else ()
    )
    asked, copy, guard = given(options, o.Duplicates), None, True
    if options["unique"]:
        from likewise.io.write.text_rows import Original

        original = Original(options["new"] or source, Settings.of(given(options, o.Comparing)))
        copy = original.copier(output.form if output.is_chosen or output.is_terminal else None, utf8=output.is_terminal)
        guard = original.has_workbook
    # A decision reads all the columns.
    collection = load(source, options, o.Duplicates, whole=min_score is None)
    if copy:
        kept = collection.duplicates(min_score, **asked | {"unique": "mask"})["keep"].to_list()
        with output.stream() as stream:
            copy(kept, stream)
    else:
        output.write(collection.duplicates(min_score, stream=True, **asked), guard=guard)


@takes(o.Match, o.Writing)
def match(
    left: Annotated[str, typer.Argument(metavar="LEFT", help="The rows to find matches for.")],
    right: Annotated[str, typer.Argument(metavar="RIGHT", help="The rows to choose from.")],
    **options: Any,
) -> None:
    """Find the matching row of RIGHT for each row of LEFT. Name a column that differs between them as LEFT=RIGHT."""
    from likewise.api.linking import match_tables

    output = Output(options, [left, right, *(options["decisions"] or ())])
    output.write(match_tables(left, right, checked(given(options, o.Match), declared(o.Match))))
