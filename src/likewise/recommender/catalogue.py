"""Make a catalogue from a log that comes with none."""

import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError
from likewise.recommender.id_join import plain_ids
from likewise.schema.logs import LogColumns

# The only field of such a catalogue. Each item has its own tag there, so no two are alike.
NO_CONTENT = "(item)"


def has_content(corpus: Corpus) -> bool:
    """Whether the items can be compared with each other."""
    return [*corpus.fields] != [NO_CONTENT]


def catalogue_of(log: pl.DataFrame, columns: LogColumns) -> pl.DataFrame:
    """A row for each item, with the columns that are mostly the same in all its rows, such as its title."""
    if not (columns.user and columns.item):
        raise LikewiseError(
            "With no catalogue, the source must be a log of many people and their items. Name its columns with "
            "`--rating-columns USER,ITEM`, or give one person's ratings with `--ratings`."
        )
    keys = plain_ids(log[columns.item])
    firsts = keys.is_first_distinct() & keys.is_not_null()
    others = [name for name in log.columns if name not in (columns.user, columns.item, columns.value, columns.time)]
    count = firsts.sum()
    repeats = len(log) - count
    kept = [name for name in others if 10 * (log[[columns.item, name]].n_unique() - count) <= min(repeats, count)]
    items = log[[columns.item, *kept]].filter(firsts)
    return items.with_columns(pl.int_range(pl.len()).cast(pl.String).alias(NO_CONTENT))
