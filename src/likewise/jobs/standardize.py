"""Give each name one spelling."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import corpus_of
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.jobs.pairs.groups import find_groups
from likewise.jobs.pairs.joiner import Joiner
from likewise.jobs.pairs.local_joiner import LocalJoiner
from likewise.jobs.pairs.restrictions import Restrictions
from likewise.notices import counted, log
from likewise.records.inference import name_columns, name_words
from likewise.records.records import Records
from likewise.records.roles import FieldSpec, Roles
from likewise.records.spellings import Name, keys_of, leaders_of
from likewise.settings import Settings
from likewise.values.frames import as_text

_ADDED = ("group", "canonical")
_PARTIES = {"supplier", "vendor", "company", "customer", "client", "payee", "merchant", "employer", "manufacturer"}
_CANDIDATES = 10

Joining = Callable[[Corpus, Restrictions], Joiner]


def standardize(
    records: Records, settings: Settings, min_score: float | None, canonical: str, joining: Joining = LocalJoiner
) -> pl.DataFrame:
    """group, canonical: a row for each item. Groups are numbered from 1 by their first row."""
    if settings.merge_by:
        raise LikewiseError("standardize gives back the rows of the source, which `--merge-by` does not keep.")
    columns = _columns(records, settings)
    cells = [pl.lit(as_text(records.column(name))) for name in columns]
    filled = [pl.when(cell.str.strip_chars() != "").then(cell) for cell in cells]
    rows = pl.select(spelling=pl.concat_str(filled, separator=" ", ignore_nulls=True).replace("", None))
    rows = rows.with_row_index("row")
    spellings = rows.drop_nulls().group_by("spelling", maintain_order=True).agg(pl.first("row"), rows=pl.len())
    spellings = _grouped(spellings, settings, min_score, joining)
    preference = {
        "commonest": [pl.col("rows"), -pl.col("name")],
        "first": [],
        "longest": [pl.col("spelling").str.strip_chars().str.len_chars(), pl.col("rows")],
    }[canonical]
    chosen = spellings.sort(*preference, -pl.col("row").cast(pl.Int64)).select(
        "spelling", first=pl.min("row").over("leader"), canonical=pl.last("spelling").over("leader")
    )
    log.warning(
        "Standardized %s: %s became %s.%s",
        "+".join(columns),
        counted(len(spellings), "spelling"),
        counted(spellings["leader"].n_unique(), "group"),
        " To choose another column, give `--text`." * (not settings.fields and records.frame.width > 1),
    )
    return rows.join(chosen, on="spelling", how="left", maintain_order="left").select(
        pl.coalesce("first", "row").rank("dense").cast(pl.Int64).alias("group"), "canonical"
    )


def renamed_columns(columns: list[str]) -> dict[str, str]:
    """New names for the source's own `group` and `canonical`."""
    renamed = {}
    for name in (name for name in _ADDED if name in columns):
        renamed[name] = name
        while renamed[name] in columns:
            renamed[name] = f"source_{renamed[name]}"
        log.warning("The source's column %r is now %r.", name, renamed[name])
    return renamed


def _columns(records: Records, settings: Settings) -> tuple[str, ...]:
    """The first text that was given; or else the title, a column such as `supplier`, or the first thing compared."""
    roles = records.roles
    if settings.fields and (texts := [field for field in roles.fields if field.kind == "text"]):
        return texts[0].columns
    if settings.title and roles.title:
        return (roles.title,)
    parties = (name for name in records.frame.columns if name != roles.id and name_words(name)[-1] in _PARTIES)
    return name_columns(records.frame, replace(roles, title=roles.title or next(parties, None)))


def _grouped(spellings: pl.DataFrame, settings: Settings, min_score: float | None, joining: Joining) -> pl.DataFrame:
    """Add the number of each spelling's `name`, counted from the commonest, and that of its group's `leader`."""
    spellings = spellings.hstack(keys_of(spellings["spelling"]))
    names = (
        spellings.sort("rows", descending=True, maintain_order=True)
        .group_by("joined")
        .agg(pl.first("key"), pl.sum("rows"), pl.any("is_company"), pl.min("row"))
        .sort("rows", "row", descending=[True, False])
    )
    leaders = _leaders(names, settings, min_score, joining) if len(names) > 1 else np.arange(len(names))
    numbers = names.select("joined", name=pl.int_range(pl.len()), leader=pl.Series(leaders))
    return spellings.join(numbers, on="joined")


def _leaders(names: pl.DataFrame, settings: Settings, min_score: float | None, joining: Joining) -> Array:
    is_chosen = min_score is not None and (settings.measure or settings.preset)
    settings = settings if is_chosen else Settings(measure="chars", threads=settings.threads)
    corpus = corpus_of([names.select("key")], Roles(None, None, (FieldSpec("text", ("key",)),)), settings)
    joiner = joining(corpus, Restrictions())
    if min_score is not None:
        return find_groups(joiner, "first", min_score).keeper
    hits = Hits.joined(list(joiner.nearest(None, None, _CANDIDATES, None)))
    candidates = np.split(hits.others, np.searchsorted(hits.rows, np.arange(1, len(names))))
    listed = [Name(*row) for row in names.select(Name._fields).iter_rows()]
    return np.array(leaders_of(listed, (others.tolist() for others in candidates)))
