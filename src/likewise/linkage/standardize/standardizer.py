"""Give each name one spelling."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import corpus_of
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.linkage.duplicates.groups import find_groups
from likewise.linkage.standardize.spellings import KeyedName, are_other_forms, keys_of, leaders_of
from likewise.notices import counted, log
from likewise.pairs.joiner import Joiner
from likewise.pairs.local_joiner import LocalJoiner
from likewise.pairs.restrictions import Restrictions
from likewise.records.records import Records
from likewise.schema.headers import PARTY_WORDS
from likewise.schema.inference import name_columns
from likewise.schema.roles import FieldSpec, Roles
from likewise.settings import Settings
from likewise.text.counter import cleaned
from likewise.text.detection import likeliest_language
from likewise.text.dictionaries import real_words
from likewise.text.languages import language_named
from likewise.values.columns import name_words
from likewise.values.frames import as_text

_ADDED = ("group", "canonical")
_CANDIDATES, _MERGES_LISTED = 10, 5

Joining = Callable[[Corpus, Restrictions], Joiner]


def standardize(
    records: Records, settings: Settings, min_score: float | None, canonical: str, joining: Joining = LocalJoiner
) -> pl.DataFrame:
    """group, canonical: a row for each item. Groups are numbered from 1 by their first row."""
    if settings.merge_by:
        raise LikewiseError("standardize gives back the rows of the source, which `--merge-by` does not keep.")
    columns = _columns(records, settings)
    cells = [pl.lit(as_text(records.column(name))).str.strip_chars() for name in columns]
    filled = [pl.when(cell != "").then(cell) for cell in cells]
    rows = pl.select(spelling=pl.concat_str(filled, separator=" ", ignore_nulls=True).replace("", None))
    rows = rows.with_row_index("row")
    spellings = rows.drop_nulls().group_by("spelling", maintain_order=True).agg(pl.first("row"), rows=pl.len())
    spellings = _grouped(spellings, settings, min_score, joining)
    preference = {
        "commonest": [pl.col("rows"), -pl.col("name")],
        "first": [],
        "longest": [pl.col("spelling").str.len_chars(), pl.col("rows")],
    }[canonical]
    chosen = spellings.sort(*preference, -pl.col("row").cast(pl.Int64)).with_columns(
        first=pl.min("row").over("leader"), canonical=pl.last("spelling").over("leader")
    )
    log.warning(
        "Standardized %s: %s became %s.%s",
        "+".join(columns),
        counted(len(spellings), "spelling"),
        counted(spellings["leader"].n_unique(), "group"),
        " To choose another column, give `--text`." * (not settings.fields and records.frame.width > 1),
    )
    _list_weakest(chosen)
    return rows.join(chosen, on="spelling", how="left", maintain_order="left").select(
        pl.coalesce("first", "row").rank("dense").cast(pl.Int64).alias("group"), "canonical"
    )


def _list_weakest(spellings: pl.DataFrame) -> None:
    """Name the merges that rest on a guess, with the least alike first. Each group's canonical spelling comes last."""
    merges = spellings.select(
        "spelling",
        "canonical",
        "joined",
        "form",
        meant=pl.last("joined").over("leader"),
        usual_form=pl.col("form").filter(pl.col("form") != "").last().over("leader").fill_null(""),
    )
    guesses = sorted(
        (OSA.normalized_similarity(joined, meant), f"\n  {spelling!r} became {canonical!r}")
        for spelling, canonical, joined, form, meant, usual_form in merges.unique(
            ["joined", "form"], keep="last"
        ).rows()
        if joined != meant or are_other_forms(form, usual_form)
    )
    if listed := [line for _, line in guesses[:_MERGES_LISTED]]:
        log.warning("Check the weakest merges (%s of %s):%s", len(listed), f"{len(guesses):,}", "".join(listed))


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
    parties = (name for name in records.frame.columns if name != roles.id and name_words(name)[-1] in PARTY_WORDS)
    return name_columns(records.frame, replace(roles, title=roles.title or next(parties, None)))


def _grouped(spellings: pl.DataFrame, settings: Settings, min_score: float | None, joining: Joining) -> pl.DataFrame:
    """Add the number of each spelling's `name`, counted from the commonest, and that of its group's `leader`."""
    written = spellings["spelling"]
    compared = cleaned(written, settings).str.strip_chars()
    spellings = spellings.hstack(keys_of(compared.zip_with(compared.str.contains(r"\w"), written)))
    language = language_named(settings.language) if settings.language else likeliest_language(compared)
    words = pl.col("key").str.split(" ")
    real = real_words(spellings.select(words.explode().unique()).to_series(), language)
    # Of names that are equally common, the one with the fewest unknown words is likeliest to be right.
    unknown = words.list.eval(~pl.element().is_in(list(real))).list.sum()
    names = (
        spellings.sort("rows", descending=True, maintain_order=True)
        .group_by("joined")
        .agg(pl.first("key"), pl.sum("rows"), pl.any("is_company"), pl.min("row"))
        .sort("rows", unknown, "row", descending=[True, False, False])
    )
    leaders = _leaders(names, real, settings, min_score, joining) if len(names) > 1 else np.arange(len(names))
    numbers = names.select("joined", name=pl.int_range(pl.len()), leader=pl.Series(leaders))
    return spellings.join(numbers, on="joined")


def _leaders(
    names: pl.DataFrame, real: frozenset[str], settings: Settings, min_score: float | None, joining: Joining
) -> Array:
    is_chosen = min_score is not None and (settings.measure or settings.preset)
    settings = (
        replace(settings, ignore=())
        if is_chosen
        else Settings(measure="chars", threads=settings.threads, device=settings.device)
    )
    corpus = corpus_of([names.select("key")], Roles(None, None, (FieldSpec("text", ("key",)),)), settings)
    joiner = joining(corpus, Restrictions())
    if min_score is not None:
        return find_groups(joiner, "first", min_score).keeper
    hits = Hits.joined(list(joiner.nearest(None, None, _CANDIDATES, None)))
    candidates = np.split(hits.others, np.searchsorted(hits.rows, np.arange(1, len(names))))
    listed = [KeyedName(*row) for row in names.select(KeyedName._fields).iter_rows()]
    return np.array(leaders_of(listed, (others.tolist() for others in candidates), real))
