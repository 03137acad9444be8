"""The commands that show how scores come about: compare, weights, words and matrix."""

from typing import Annotated, Any

import typer

import likewise
from likewise.cli.asking import load
from likewise.cli.options import COLLECTION, CUT, OUTPUT, SHOW, WHY, Source, given, takes
from likewise.cli.output import Output
from likewise.errors import LikewiseError


@takes(WHY, OUTPUT, COLLECTION)
def compare(
    texts: Annotated[list[str] | None, typer.Argument(metavar="TEXT TEXT", help="The two texts.")] = None,
    files: Annotated[bool, typer.Option("--files", help="The two arguments are paths.")] = False,
    pairs: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table of pairs. --text A --text B names its two columns.")
    ] = None,
    background: Annotated[str | None, typer.Option(metavar="SOURCE", help="Take word frequencies from here.")] = None,
    **options: Any,
) -> None:
    """How alike are these two texts?"""
    from likewise.io.read.sources import read_text

    texts = texts or []
    if len(texts) != (0 if pairs else 2):
        raise LikewiseError("Give two texts, each in quotes; or two paths with --files; or --pairs FILE alone.")
    output = Output(options, [pairs, background, *(texts if files else ())])
    if files:
        texts = [read_text(path, options["encoding"]) for path in texts]
    scores = likewise.compare_pairs(pairs or [texts], background=background, **given(options, WHY, COLLECTION))
    if pairs or given(options, WHY, OUTPUT):
        output.write(scores)
    else:
        print(f"{scores['score'][0]:.9f}".rstrip("0").rstrip("."))


@takes(SHOW, OUTPUT, COLLECTION)
def weights(
    source: Source,
    wide: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The word × item grid of count, tf, idf, weight or unit.")
    ] = None,
    **options: Any,
) -> None:
    """What is each word worth in each item?"""
    output, collection = Output(options, [source]), load(source, options)
    if wide:
        _check_ids_as_header(collection, output)
    output.write(collection.weights(wide, **given(options, SHOW)))


@takes(CUT, OUTPUT, COLLECTION)
def words(source: Source, to: Annotated[str, typer.Option(metavar="WORD", help="The word.")], **options: Any) -> None:
    """Which words go with this one?"""
    Output(options, [source]).write(load(source, options).words(to, **given(options, CUT)))


@takes(OUTPUT, COLLECTION)
def matrix(source: Source, **options: Any) -> None:
    """Every item against every item. Here -o also takes .npy, and .png for a heat map."""
    import numpy as np
    import polars as pl

    from likewise.io.write.heat_map import draw_heat_map
    from likewise.jobs.matrix import matrix_pieces
    from likewise.values import limits
    from likewise.values.frames import distinct_names

    output, collection = Output(options, [source], also=(".npy", ".png")), load(source, options)
    ids = [str(each) for each in collection.ids]
    if output.form == "png" and not 0 < len(ids) <= limits.HEAT_MAP_ITEMS:
        raise LikewiseError(
            f"A heat map takes from 1 to {limits.HEAT_MAP_ITEMS:,} items, not {len(ids):,}. "
            "Use -o FILE.npy, or `neighbors`."
        )
    _check_ids_as_header(collection, output)
    if output.form == "npy":
        with output.stream() as stream:
            np.save(stream, collection.matrix())
    elif output.form == "png":
        labels = [title or each for title, each in zip(collection.titles or ids, ids, strict=True)]
        with output.stream() as stream:
            draw_heat_map(collection.matrix(), labels, stream)
    else:
        first, names = pl.Series("id", collection.ids), distinct_names(["id", *ids])[1:]
        output.write(
            pl.DataFrame([first[rows], *map(pl.Series, names, np.ascontiguousarray(scores.T))])
            for rows, scores in matrix_pieces(collection._held.corpus)
        )


def _check_ids_as_header(collection: "likewise.Collection", output: Output) -> None:
    import polars as pl

    from likewise.io.write.writing import check_ids

    if output.form in ("csv", "tsv"):
        check_ids(pl.Series(map(str, collection.ids), dtype=pl.String))
