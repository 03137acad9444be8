from typing import Annotated

import likewise
from likewise import options as o
from likewise.cli.command import Given, Source, argument, takes
from likewise.cli.recommend import is_log


@takes(o.Comparing, o.Evaluate, o.Writing)
def evaluate(
    given: Given,
    source: Source,
    right: Annotated[str | None, argument("[RIGHT]", "A second table, to judge match.")] = None,
    one_to_one: o.OneToOne = False,
) -> None:
    """Try the measures on your data, and judge them by labels, known pairs, ratings or queries."""
    from likewise.backends.opening import is_saved
    from likewise.evaluation.evaluate import measures_in

    output, measures = given.output(source, right), measures_in(given.get("measure"))
    settings = given.of(o.Comparing)
    if right is None and "ratings" in given and is_log(source, given["ratings"]):
        from likewise.api.logs import items_in

        items, ratings = items_in(source, given)
        output.write(items.evaluate(**given.of(o.Evaluate) | ratings))
    elif right is None:
        # The collection gets the measure that takes the most options, since they are checked against it.
        own = next((name for name in ("soft", "semantic", *measures) if name in measures), None)
        collection = likewise.Collection(source, **settings | {"measure": None if is_saved(source) else own})
        output.write(collection.evaluate(**given.of(o.Evaluate)))
    elif "pairs" in given:
        settings |= {"pairs": given["pairs"], "one_to_one": one_to_one}
        trials = [settings | {"measure": name} for name in measures] or [settings]
        output.write([likewise.match(source, right, **options) for options in trials])
    else:
        raise likewise.LikewiseError("To judge a match of two tables, give the known matches with --pairs FILE.")
