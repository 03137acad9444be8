"""The command that judges settings on the user's own data."""

from typing import Annotated, Any

import typer

import likewise
from likewise.cli.options import COLLECTION, ONE_TO_ONE, OUTPUT, RATINGS, Source, given, takes
from likewise.cli.output import Output


@takes(RATINGS, ONE_TO_ONE, OUTPUT, COLLECTION)
def evaluate(
    source: Source,
    right: Annotated[
        str | None, typer.Argument(metavar="[RIGHT]", help="A second table, to judge match by --pairs.")
    ] = None,
    label: Annotated[str | None, typer.Option(metavar="COL", help="Items that share a value here are alike.")] = None,
    pairs: Annotated[
        str | None, typer.Option(metavar="FILE", help="Two columns of ids: known matches, or pairs with a score.")
    ] = None,
    ratings: Annotated[str | None, typer.Option(metavar="FILE", help="Ratings, as for recommend.")] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many results of each list are judged.")] = 10,
    **options: Any,
) -> None:
    """Which measure works on my data? Here --measure takes several, with commas between."""
    output = Output(options, [source, right, pairs, ratings])
    measures = options["measure"].replace(" ", "").split(",") if options["measure"] else []
    if right is not None:
        if pairs is None:
            raise likewise.LikewiseError("To judge a match of two tables, give the known matches with --pairs FILE.")
        each = [given(options | {"measure": name}, COLLECTION, ONE_TO_ONE) for name in measures or [None]]
        output.write([likewise.match(source, right, pairs=pairs, **settings) for settings in each])
        return
    from likewise.backends.holding import is_saved

    # The options of one measure are checked against the collection's, so it gets the one that takes the most.
    # A saved index has its own measure, and the others are tried on its rows.
    own = next((name for name in ("soft", "semantic", *measures) if name in measures), None)
    collection = likewise.Collection(
        source, **given(options | {"measure": None if is_saved(source) else own}, COLLECTION)
    )
    truths = {"label": label, "pairs": pairs, "ratings": ratings}
    output.write(collection.evaluate(measure=measures, k=k, **truths, **given(options, RATINGS)))
