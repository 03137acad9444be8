"""The commands that rank items."""

from typing import Annotated, Any

import typer

import likewise
from likewise.cli.options import COLLECTION, OUTPUT, RESULTS, Source, given, takes
from likewise.cli.output import Output


def load(source: str, options: dict[str, Any], *columns: str) -> "likewise.Collection":
    """The collection, holding of its other columns only those that this command will use."""
    return likewise.Collection(source, keep=[*(options.get("show") or ()), *columns], **given(options, COLLECTION))


@takes(RESULTS, OUTPUT, COLLECTION)
def similar(
    source: Source,
    to: Annotated[str | None, typer.Option(metavar="ITEM", help="An item's id or title.")] = None,
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="Words to look for.")] = None,
    **options: Any,
) -> None:
    """More like this: the items nearest to one item, or to a text."""
    Output(options, [source]).write(load(source, options).similar(to, query=query, **given(options, RESULTS)))


@takes(RESULTS, OUTPUT, COLLECTION)
def neighbors(source: Source, **options: Any) -> None:
    """The k nearest of every item."""
    Output(options, [source]).write(load(source, options).neighbors(**given(options, RESULTS)))
