"""The commands that show how scores come about: compare, weights, words and matrix."""

from itertools import islice
from typing import Annotated, Any

import typer

import likewise
from likewise import options as o
from likewise.cli.asking import load
from likewise.cli.copying import write_with_passages
from likewise.cli.options import Source, given, takes
from likewise.cli.output import Output
from likewise.errors import LikewiseError


@takes(o.ComparePairs, o.Writing)
def compare(
    texts: Annotated[list[str] | None, typer.Argument(metavar="TEXT TEXT", help="The two texts.")] = None,
    files: Annotated[
        bool,
        typer.Option("--files", help="The two arguments are paths. With --why, their shared passages are shown too."),
    ] = False,
    pairs: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table of pairs. --text A --text B names its two columns.")
    ] = None,
    **options: Any,
) -> None:
    """Score two texts, or each pair in a table."""
    from likewise.io.read.sources import read_text

    texts = texts or []
    if len(texts) != (0 if pairs else 2):
        raise LikewiseError("Give two texts, each in quotes; or two paths with --files; or --pairs FILE alone.")
    output = Output(options, [pairs, options["background"], *(texts if files else ())])
    if files:
        texts = [read_text(path, options["encoding"]) for path in texts]
    scores = likewise.compare_pairs(pairs or [texts], **given(options, o.ComparePairs))
    if files and options["why"]:
        write_with_passages(output, scores, texts, given(options, o.Comparing))
    elif pairs or options["why"] or given(options, o.Writing):
        output.write(scores)
    else:
        print(f"{scores['score'][0]:.9f}".rstrip("0").rstrip("."))


@takes(o.Writing, o.Comparing)
def weights(source: Source, wide: o.Wide = None, k: o.Heaviest = None, show: o.Show = None, **options: Any) -> None:
    """List the weight of each term in each item."""
    output, collection = Output(options, [source]), load(source, options | {"show": show}, o.Described)
    if wide:
        _check_ids_as_header(collection, output)
    output.write(collection.weights(wide, k=k, show=show))


@takes(o.Cut, o.Writing, o.Comparing)
def words(source: Source, to: o.Word, **options: Any) -> None:
    """Find the words that go with a word."""
    Output(options, [source]).write(load(source, options).words(to, **given(options, o.Cut)))


@takes(o.Writing, o.Comparing)
def matrix(source: Source, by_topic: o.ByTopic = False, **options: Any) -> None:
    """Score every item with every item. Here -o also takes .npy, and .png for a heat map."""
    import numpy as np
    import polars as pl

    from likewise.similarity.heat_map import draw_heat_map
    from likewise.values import limits
    from likewise.values.frames import distinct_names

    output, collection = Output(options, [source], also=(".npy", ".png")), load(source, options)
    ids = [str(each) for each in collection.ids]
    if output.form == "png" and not 0 < len(ids) <= limits.HEAT_MAP_ITEMS:
        raise LikewiseError(
            f"A heat map takes from 1 to {limits.HEAT_MAP_ITEMS:,} items, not {len(ids):,}. "
            "Use -o FILE.npy, or `neighbors`."
        )
    if by_topic and output.form != "png":
        raise LikewiseError("--by-topic orders a heat map. Add -o FILE.png, or use `topics` to order a table.")
    _check_ids_as_header(collection, output)
    if output.form == "npy":
        with output.stream() as stream:
            np.save(stream, collection.matrix())
    elif output.form == "png":
        labels = [title or each for title, each in zip(collection.titles or ids, ids, strict=True)]
        scores, blocks = collection.matrix(), []
        if by_topic:
            found = collection.topics().with_row_index().sort(pl.col("topic") == 0, "topic", -pl.col("fit"), "index")
            order, blocks = (
                found["index"].to_list(),
                found.group_by("topic", "name", maintain_order=True).len()[:, 1:].rows(),
            )
            scores, labels = scores[np.ix_(order, order)], [labels[at] for at in order]
        with output.stream() as stream:
            draw_heat_map(scores, labels, stream, blocks)
    else:
        left, names = iter(collection.ids), distinct_names(["id", *ids])[1:]
        output.write(
            pl.DataFrame([pl.Series("id", [*islice(left, len(scores))]), *map(pl.Series, names, scores.T.copy())])
            for scores in collection.matrix(stream=True)
        )


def _check_ids_as_header(collection: "likewise.Collection[Any]", output: Output) -> None:
    import polars as pl

    from likewise.io.write.writing import check_ids

    if output.form in ("csv", "tsv"):
        check_ids(pl.Series(map(str, collection.ids), dtype=pl.String))
