import pathlib
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack, overload

import polars as pl

from likewise import options as o
from likewise.api.base import Items, PandasLike, PandasTable, Table, as_callers, corpus_or_source
from likewise.api.running import run_job
from likewise.api.signatures import public
from likewise.backends.opening import Scale, workers_of
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_settings
from likewise.io.read.sources import is_path, read_text
from likewise.io.write.writing import replacing
from likewise.keywords import picked
from likewise.notices import recorded
from likewise.pairs.restrictions import Restrictions
from likewise.records.records import Records
from likewise.results.tables import Wanted
from likewise.settings import SOURCE_COLUMNS

if TYPE_CHECKING:
    from likewise.alignment.passages import SharedPassages
    from likewise.alignment.wording import Wording


@overload
def passages(source: Items[Table], other: o.Other = None, **options: Unpack[o.Passages]) -> Table: ...
@overload
def passages(source: PandasLike, other: o.Other = None, **options: Unpack[o.Passages]) -> PandasTable: ...
@overload
def passages(source: o.Source, other: o.Other = None, **options: Unpack[o.Passages]) -> pl.DataFrame: ...
@public
def passages(source: Any, other: o.Other = None, **options: Unpack[o.Passages]) -> Any:
    """Find the passages that items share.

    >>> passages("examples/essays", summary=True)["passages"].to_list()
    [1, 1, 1]

    Args:
        source: The documents: any source, or a `Collection`, whose settings are then used.

    Returns: A table: id, other_id, start, end, other_start, other_end, score. With `summary`, a row for each pair.
    Raises: `LikewiseError` if a source cannot be read or has no text, and `ItemNotFoundError` if `to` fits no item.
    """
    sources = [source] if other is None else [source, other]
    table = pl.concat(passage_batches(sources, options))
    return as_callers(table, source, {"id": source, "other_id": sources[-1]})


def passage_batches(sources: Sequence[Any], options: Mapping[str, Any]) -> Iterator[pl.DataFrame]:
    """The result of `passages` in batches. The options must have been checked. This also writes the `report`."""
    return run_job(_passage_tables, sources, options)


def _passage_tables(sources: Sequence[Any], options: Mapping[str, Any]) -> list[pl.DataFrame]:
    with recorded() as notices:
        found = find_passages(sources, options)
    if report := options.get("report"):
        inputs = [str(each) for each in sources if is_path(each)]
        with replacing(pathlib.Path(report).expanduser(), inputs) as draft, draft.open("wb") as stream:
            found.write_report(stream, [notice for notice in notices if not notice.startswith("Using ")])
    show: Any = options.get("show", ())
    return [found.summary(show) if options.get("summary") else found.listed(bool(options.get("excerpts")), show)]


def find_passages(sources: Sequence[Any], options: Mapping[str, Any]) -> "SharedPassages":
    """The passages of one source or two."""
    from likewise.alignment.passages import SharedPassages

    restrictions, min_score = picked(Restrictions, options), picked(Wanted, options).min_score or 0
    workers = workers_of(picked(Scale, options), options.get("threads"))
    return SharedPassages(*read_wording(sources, options), options.get("to", ()), restrictions, min_score, workers)


def read_wording(sources: Sequence[Any], options: Mapping[str, Any]) -> tuple[list[Records], "Wording"]:
    """The documents and their wording, which is the same whichever item's passages are wanted."""
    from likewise.alignment.texts import read_texts, wording_of

    given = [each._backend.local() if isinstance(each, Items) else corpus_or_source(each) for each in sources]
    inherited = next((each.settings.given(without=SOURCE_COLUMNS) for each in given if isinstance(each, Corpus)), {})
    settings = read_settings(inherited | dict(options))
    templates = [read_text(path, settings.encoding) for path in options.get("template", ())]
    sides = read_texts([each.records if isinstance(each, Corpus) else each for each in given], settings)
    return sides, wording_of(sides, settings, templates, options.get("common"))
