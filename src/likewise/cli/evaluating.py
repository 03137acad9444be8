"""The command that judges settings on the user's own data."""

from typing import Annotated, Any

import typer

import likewise
from likewise.cli.options import COLLECTION, OUTPUT, RATINGS, Source, given, takes
from likewise.cli.output import Output


@takes(RATINGS, OUTPUT, COLLECTION)
def evaluate(
    source: Source,
    label: Annotated[str | None, typer.Option(metavar="COL", help="Items that share a value here are alike.")] = None,
    pairs: Annotated[str | None, typer.Option(metavar="FILE", help="Two columns of ids, and a score.")] = None,
    ratings: Annotated[str | None, typer.Option(metavar="FILE", help="Ratings, as for recommend.")] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many results of each list are judged.")] = 10,
    **options: Any,
) -> None:
    """Which measure works on my data? Here --measure takes several, with commas between."""
    output = Output(options, [source, pairs, ratings])
    measures = options["measure"].replace(" ", "").split(",") if options["measure"] else []
    # The options of one measure are checked against the collection's, so it gets the one that takes the most.
    own = next((name for name in ("soft", "semantic", *measures) if name in measures), None)
    collection = likewise.Collection(source, **given(options | {"measure": own}, COLLECTION))
    truths = {"label": label, "pairs": pairs, "ratings": ratings}
    output.write(collection.evaluate(measure=measures, k=k, **truths, **given(options, RATINGS)))
