"""Read a text file that has an item on each line."""

from collections.abc import Iterator

import polars as pl

from likewise.io.read.streams import Content
from likewise.notices import counted, log
from likewise.values.frames import in_batches


def read(content: Content) -> Iterator[pl.DataFrame]:
    """The column 'text', without blank lines."""
    blank = 0
    for batch in in_batches(content.lines, len):
        texts = pl.Series("text", batch, pl.String).str.strip_chars_end("\r\n")
        texts = texts.filter(texts.str.strip_chars() != "")
        blank += len(batch) - len(texts)
        yield texts.to_frame()
    if blank:
        log.warning("Skipped %s in %s. Ids count the other lines.", counted(blank, "blank line"), content.opened.name)
