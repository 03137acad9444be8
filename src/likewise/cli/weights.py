from likewise import options as o
from likewise.cli.command import Given, Source, takes


@takes(o.Weights, o.Writing, o.Comparing)
def weights(given: Given, source: Source, wide: o.Wide = None) -> None:
    """List the weight of each term in each item."""
    output, collection = given.output(source), given.collection(source)
    if wide:
        output.check_header(collection.ids)
    output.write(collection.weights(wide, **given.of(o.Weights)))
