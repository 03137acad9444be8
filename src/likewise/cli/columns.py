import likewise
from likewise import options as o
from likewise.cli.command import Given, Source, takes


@takes(o.Writing, o.Comparing)
def columns(given: Given, source: Source) -> None:
    """Say what each column holds, and how it is used."""
    given.output(source).write(likewise.columns(source, **given.of(o.Comparing)))
