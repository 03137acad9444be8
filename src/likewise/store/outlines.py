"""Write the outlines of documents as a blob, and read them back. The manifest calls it `outlines`."""

from collections.abc import Mapping

import polars as pl

from likewise.io.read.outlines import Outline, Place
from likewise.store.chunks import packed, unpacked
from likewise.store.container import Container


def write_outlines(container: Container, outlines: Mapping[str, Outline]) -> str | None:
    """Store them, if there are any, and return the blob's digest."""
    places = [[list(place) for place in outline] for outline in outlines.values()]
    table = pl.DataFrame({"text": list(outlines), "places": pl.Series(places, dtype=pl.List(pl.List(pl.UInt32)))})
    return container.put(packed(table.sort("text"))) if outlines else None


def read_outlines(container: Container, digest: str) -> dict[str, Outline]:
    """The reverse of `write_outlines`."""
    rows = unpacked(container.get(digest)).select("text", "places").iter_rows()
    return {str(text): tuple(sorted(Place(*map(int, place)) for place in places)) for text, places in rows}
