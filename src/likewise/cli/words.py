from likewise import options as o
from likewise.cli.command import Given, Source, takes


@takes(o.Cut, o.Writing, o.Comparing)
def words(given: Given, source: Source, to: o.Word) -> None:
    """Find the words that go with a word."""
    given.output(source).write(given.collection(source).words(to, **given.of(o.Cut)))
