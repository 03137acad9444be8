from likewise import options as o
from likewise.cli.command import Given, Source, takes


@takes(o.Similar, o.Writing, o.Comparing)
def similar(given: Given, source: Source, to: o.To = None) -> None:
    """Find the items that are most like some items, or like a text."""
    given.output(source).write(given.collection(source, o.Similar).similar(to, **given.of(o.Similar)))
