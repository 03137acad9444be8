"""The commands that find the same thing twice: in one table, or in two."""

from typing import Annotated, Any

import typer

import likewise
from likewise.cli.asking import load
from likewise.cli.options import (
    APPROXIMATE,
    CLUSTER,
    COLLECTION,
    HISTOGRAM,
    MIN_SCORE,
    ONE_TO_ONE,
    OUTPUT,
    PAIRS,
    RESULTS,
    SHOW,
    WHY,
    Source,
    given,
    takes,
)
from likewise.cli.output import Output
from likewise.settings import Settings, keep_column


@takes(MIN_SCORE, HISTOGRAM, WHY, SHOW, PAIRS, CLUSTER, OUTPUT, COLLECTION)
def duplicates(
    source: Source,
    groups: Annotated[bool, typer.Option("--groups", help="Instead, list groups, each with one item to keep.")] = False,
    unique: Annotated[bool, typer.Option("--unique", help="Instead, write the source without the repeats.")] = False,
    keep: Annotated[
        str | None,
        typer.Option(
            metavar="first|last|COL", help="Which item of a group to keep; for COL, the highest. Default: first."
        ),
    ] = None,
    new: Annotated[str | None, typer.Option(metavar="FILE", help="Only pairs that involve a row of this file.")] = None,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace",
            help="With --new: let its rows stand for the items with the same ids, "
            "even where they look like other items.",
        ),
    ] = False,
    **options: Any,
) -> None:
    """Which items repeat? Lists every pair that reaches --min-score, which is 0.8 unless given."""
    output = Output(options, [source, new], also=(".txt", ".xlsx") if unique else ())
    asked = given(options, MIN_SCORE, HISTOGRAM, WHY, SHOW, PAIRS)
    asked |= {"groups": groups, "keep": keep, "new": new} | ({"replace": True} if replace else {})
    if unique and not new:
        _write_unique(source, options, asked, output)
        return
    if new:  # its rows are counted here, beside the source's, even if a cluster joins them
        collection = likewise.Collection(source, **given(options, COLLECTION))
        asked |= given(options, CLUSTER)
    elif options["histogram"]:
        collection = likewise.Collection(source, **given(options, COLLECTION, CLUSTER))
    else:
        collection = load(source, options, *keep_column(keep))
    output.write(collection.duplicates(unique=unique, stream=True, **asked))


def _write_unique(source: str, options: dict[str, Any], asked: dict[str, Any], output: Output) -> None:
    from likewise.io.write.copying import Original

    original = Original(source, Settings.of(given(options, COLLECTION)))
    copy = original.copier(output.form if output.is_chosen or output.is_terminal else None, utf8=output.is_terminal)
    collection = likewise.Collection(source, **given(options, COLLECTION, CLUSTER))
    if copy:
        kept = collection.duplicates(unique="mask", **asked)["keep"].to_list()
        with output.stream() as stream:
            copy(kept, stream)
    else:
        output.write(collection.duplicates(unique=True, stream=True, **asked), guard=original.has_workbook)


@takes(RESULTS, ONE_TO_ONE, HISTOGRAM, PAIRS, APPROXIMATE, CLUSTER, OUTPUT, COLLECTION)
def match(
    left: Annotated[str, typer.Argument(metavar="LEFT", help="The rows to find matches for.")],
    right: Annotated[str, typer.Argument(metavar="RIGHT", help="The rows to choose from.")],
    **options: Any,
) -> None:
    """Which row there is this row here? Name a column that differs between the tables as LEFT=RIGHT."""
    output = Output(options, [left, right])
    output.write(
        likewise.match(
            left, right, **given(options, RESULTS, ONE_TO_ONE, HISTOGRAM, PAIRS, APPROXIMATE, CLUSTER, COLLECTION)
        )
    )
