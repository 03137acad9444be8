"""The commands that rank items."""

import re
from typing import Annotated, Any

import typer

import likewise
from likewise import options as o
from likewise.cli.options import Source, StrictCommand, given, takes
from likewise.cli.output import Output
from likewise.parallel import thread_count
from likewise.warming import warming

_QUERY = o.Query.__metadata__[0]  # type: ignore[attr-defined]


def load(source: str, options: dict[str, Any], *groups: type, whole: bool = False) -> "likewise.Collection[Any]":
    """The collection for a job with these options. To save memory, it holds only the columns that the job reads."""
    from likewise.api.linking import columns_read

    job = given(options, *groups)
    warming.is_wanted = bool({o.Neighbors, o.Topics} & set(groups)) and thread_count(options["threads"]) > 1
    columns = None if whole or job.keys() & {"where", "prior", "new"} else columns_read(job)
    # The rows of --new are counted in this process, beside the source's, even if a cluster joins them.
    opening = given(options, o.Comparing) if "new" in job else given(options, o.Comparing, o.Cluster)
    return likewise.Collection(source, keep=columns, **opening)


@takes(o.Similar, o.Writing, o.Comparing)
def similar(source: Source, to: o.To = None, **options: Any) -> None:
    """Find the items that are most like some items, or like a text."""
    Output(options, [source]).write(load(source, options, o.Similar).similar(to, **given(options, o.Similar)))


class SearchCommand(StrictCommand):
    """Takes an argument such as "-old ship" for the query, and not for -o with a value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_value = {flag for each in self.params if not getattr(each, "is_flag", False) for flag in each.opts}
        args = [
            " " + argument if re.match(r"-[^-].*\s", argument) and before not in with_value else argument
            for before, argument in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, args)


@takes(o.Search, o.Writing, o.Comparing)
def search(
    source: Source,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]", help=_QUERY.description)] = None,
    **options: Any,
) -> None:
    """Find the items that answer some words, by BM25."""
    output = Output(options, [source, options["queries"]])
    # A phrase is looked for in the texts themselves, so all columns are held.
    output.write(load(source, options, o.Search, whole=True).search(query, **given(options, o.Search)))


@takes(o.Neighbors, o.Writing, o.Comparing)
def neighbors(source: Source, k: o.K = 10, **options: Any) -> None:
    """Find the k nearest items of every item."""
    output, collection = Output(options, [source]), load(source, options, o.Neighbors)
    if not given(options, o.Neighbors).keys() & {"min_score", "where", "same", "different", "within"}:
        output.check_rows(len(collection) * min(k or len(collection), len(collection) - 1))
    keys = collection.ids if output.form == "keyed" else ()
    output.write(collection.neighbors(k, stream=True, **given(options, o.Neighbors)), keys=keys)


@takes(o.Recommend, o.Writing, o.Comparing)
def recommend(source: Source, ratings: o.Ratings, **options: Any) -> None:
    """Recommend items to each person in a file of ratings."""
    output = Output(options, [source, str(ratings)])
    collection = likewise.Collection(source, **given(options, o.Comparing))
    output.write(collection.recommend(ratings, **given(options, o.Recommend)))


@takes(o.Writing)
def also_liked(
    index: Annotated[str, typer.Argument(metavar="INDEX", help="A saved index that has learned ratings.")],
    items: Annotated[list[str], typer.Argument(metavar="ITEM...", help="The ids or titles of the liked items.")],
    k: o.K = 10,
    where: o.Where = None,
    show: o.Show = (),
    **options: Any,
) -> None:
    """Find what the people who liked some items also liked. Run `likewise index learn` first."""
    Output(options, [index]).write(likewise.open(index).also_liked(items, k=k, where=where, show=show or ()))
