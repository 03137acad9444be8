from itertools import islice

from likewise import options as o
from likewise.cli.command import Given, Source, takes
from likewise.errors import LikewiseError


@takes(o.Writing, o.Comparing)
def matrix(given: Given, source: Source, by_topic: o.ByTopic = False) -> None:
    """Score every item with every item. Here -o also takes .npy, and .png for a heat map."""
    import numpy as np
    import polars as pl

    from likewise.similarity.heat_map import draw_heat_map
    from likewise.values import limits
    from likewise.values.frames import distinct_names

    output, collection = given.output(source, also=(".npy", ".png")), given.collection(source)
    ids = [str(each) for each in collection.ids]
    if output.form == "png" and not 0 < len(ids) <= limits.HEAT_MAP_ITEMS:
        raise LikewiseError(
            f"A heat map takes from 1 to {limits.HEAT_MAP_ITEMS:,} items, not {len(ids):,}. "
            "Use -o FILE.npy, or `neighbors`."
        )
    output.check_header(ids)
    if output.form == "npy":
        with output.stream() as stream:
            np.save(stream, collection.matrix())
    elif output.form == "png":
        labels = [title or each for title, each in zip(collection.titles or ids, ids, strict=True)]
        scores, blocks = collection.matrix(), []
        if by_topic:
            found = collection.topics().with_row_index().sort(pl.col("topic") == 0, "topic", -pl.col("fit"), "index")
            order = found["index"].to_list()
            blocks = found.group_by("topic", "name", maintain_order=True).len()[:, 1:].rows()
            scores, labels = scores[np.ix_(order, order)], [labels[at] for at in order]
        with output.stream() as stream:
            draw_heat_map(scores, labels, stream, blocks)
    else:
        left, names = iter(collection.ids), distinct_names(["id", *ids])[1:]
        output.write(
            pl.DataFrame([pl.Series("id", [*islice(left, len(scores))]), *map(pl.Series, names, scores.T.copy())])
            for scores in collection.matrix(stream=True)
        )
