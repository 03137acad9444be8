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
from likewise.settings import keep_column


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
    **options: Any,
) -> None:
    """Which items repeat? Lists every pair that reaches --min-score, which is 0.8 unless given."""
    from likewise.tables.copying import row_copier

    output = Output(options, [source, new], also=(".txt",) if unique else ())
    asked = given(options, MIN_SCORE, HISTOGRAM, WHY, SHOW, PAIRS)
    asked |= {"groups": groups, "keep": keep, "new": new}
    if new:  # its rows are counted here, beside the source's, even if a cluster joins them
        collection = likewise.Collection(source, **given(options, COLLECTION))
        asked |= given(options, CLUSTER)
    elif unique or options["histogram"]:
        collection = likewise.Collection(source, **given(options, COLLECTION, CLUSTER))
    else:
        collection = load(source, options, *keep_column(keep))
    if (
        unique
        and output.form in ("json", "jsonl", "txt")
        and (copy := row_copier(source, options["encoding"], output.form))
    ):
        kept = collection.duplicates(unique="mask", **asked)["keep"]
        with output.stream() as stream:
            copy(kept, stream)
    else:
        output.write(collection.duplicates(unique=unique, stream=True, **asked), guard=not unique)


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
