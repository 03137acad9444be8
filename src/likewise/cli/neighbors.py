from likewise import options as o
from likewise.cli.command import Given, Source, takes


@takes(o.Neighbors, o.Writing, o.Comparing)
def neighbors(given: Given, source: Source, k: o.K = 10) -> None:
    """Find the k nearest items of every item."""
    output, collection = given.output(source), given.collection(source, o.Neighbors)
    if not given.keys() & {"min_score", "where", "same", "different", "within"}:
        output.check_rows(len(collection) * min(k or len(collection), len(collection) - 1))
    keys = collection.ids if output.form == "keyed" else ()
    output.write(collection.neighbors(k, stream=True, **given.of(o.Neighbors)), keys=keys)
