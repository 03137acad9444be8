"""The command that judges the measures on the user's own data."""

from typing import Annotated, Any

import typer

import likewise
from likewise import options as o
from likewise.cli.options import Source, given, takes
from likewise.cli.output import Output


@takes(o.Comparing, o.Evaluate, o.Writing)
def evaluate(
    source: Source,
    right: Annotated[str | None, typer.Argument(metavar="[RIGHT]", help="A second table, to judge match.")] = None,
    one_to_one: o.OneToOne = False,
    **options: Any,
) -> None:
    """Try the measures on your data, and judge them by labels, known pairs, ratings or queries."""
    from likewise.backends.opening import is_saved
    from likewise.evaluation.evaluate import measures_in

    output = Output(
        options, [source, right, *(options[name] for name in ("pairs", "ratings", "queries", "judgements"))]
    )
    measures, settings = measures_in(options["measure"]), given(options | {"measure": None}, o.Comparing)
    if right is not None:
        if options["pairs"] is None:
            raise likewise.LikewiseError("To judge a match of two tables, give the known matches with --pairs FILE.")
        settings |= {"pairs": options["pairs"], "one_to_one": one_to_one}
        output.write([likewise.match(source, right, measure=name, **settings) for name in measures or [None]])  # type: ignore[list-item]
        return
    # The collection gets the measure that takes the most options, since they are checked against it.
    own = next((name for name in ("soft", "semantic", *measures) if name in measures), None)
    collection = likewise.Collection(source, measure=None if is_saved(source) else own, **settings)
    output.write(collection.evaluate(**given(options, o.Evaluate)))
