"""The commands that rank items."""

from typing import Annotated, Any

import typer

import likewise
from likewise.cli.options import (
    APPROXIMATE,
    CLUSTER,
    COLLECTION,
    OUTPUT,
    PAIRS,
    RATINGS,
    RESULTS,
    STEERING,
    WHERE,
    Source,
    given,
    takes,
)
from likewise.cli.output import Output


def load(source: str, options: dict[str, Any], *columns: str) -> "likewise.Collection":
    """The collection. Where it is known which columns will be used, it holds just those, to save memory."""
    keep = None if given(options, STEERING, PAIRS) else [*(options.get("show") or ()), *columns]
    return likewise.Collection(source, keep=keep, **given(options, COLLECTION, CLUSTER))


@takes(RESULTS, STEERING, OUTPUT, COLLECTION)
def similar(
    source: Source,
    to: Annotated[list[str] | None, typer.Option(metavar="ITEM", help="An item's id or title; repeatable.")] = None,
    query: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Words to look for; repeatable.")] = None,
    unlike: Annotated[
        list[str] | None, typer.Option(metavar="ITEM", help="An item to steer away from; repeatable.")
    ] = None,
    **options: Any,
) -> None:
    """More like this: the items nearest to some items, or to a text."""
    output, collection = Output(options, [source]), load(source, options)
    output.write(collection.similar(to, query=query, unlike=unlike, **given(options, RESULTS, STEERING)))


@takes(RESULTS, WHERE, PAIRS, APPROXIMATE, CLUSTER, OUTPUT, COLLECTION)
def neighbors(source: Source, **options: Any) -> None:
    """The k nearest of every item."""
    output, collection = Output(options, [source]), load(source, options)
    output.write(
        collection.neighbors(stream=True, **given(options, RESULTS, WHERE, PAIRS, APPROXIMATE)),
        keys=collection.ids if output.form == "keyed" else (),
    )


@takes(RATINGS, RESULTS, STEERING, OUTPUT, COLLECTION)
def recommend(
    source: Source,
    ratings: Annotated[
        str, typer.Option(metavar="FILE", help="An IMDb or Letterboxd export, a list of titles, or user, item, rating.")
    ],
    user: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only for this person; repeatable.")] = None,
    **options: Any,
) -> None:
    """What should this person see next?"""
    output, collection = Output(options, [source, ratings]), likewise.Collection(source, **given(options, COLLECTION))
    output.write(collection.recommend(ratings, user=user, **given(options, RATINGS, RESULTS, STEERING)))
