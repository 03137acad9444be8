"""The public job that finds shared passages."""

import pathlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack, overload

import polars as pl

from likewise import options as o
from likewise.api.base import Items, PandasLike, PandasTable, Table, as_callers, corpus_or_source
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
from likewise.settings import ROLES

if TYPE_CHECKING:
    from likewise.alignment.passages import Passages
    from likewise.alignment.wording import Wording


class Copying(Items[Table]):
    """A part of `Collection`."""

    @public
    def passages(self, other: o.Other = None, **options: Unpack[o.Passages]) -> Table:
        """Call `likewise.passages` with this collection as the source, and with its settings."""
        return passages(self, other, **options)


@overload
def passages(source: Items[Table], other: o.Other = None, **options: Unpack[o.Passages]) -> Table: ...
@overload
def passages(source: PandasLike, other: o.Other = None, **options: Unpack[o.Passages]) -> PandasTable: ...
@overload
def passages(source: o.Source, other: o.Other = None, **options: Unpack[o.Passages]) -> pl.DataFrame: ...
@public
def passages(source: Any, other: o.Other = None, **options: Unpack[o.Passages]) -> Any:
    """Find the passages that items share: id, other_id, start, end, other_start, other_end, score.

    >>> passages("examples/essays", summary=True)["passages"].to_list()
    [1, 1, 1]

    Args:
        source: The documents: any source, or a `Collection`, whose settings then hold.
    """
    sources = [source] if other is None else [source, other]
    with recorded() as notices:
        found = found_in(sources, options)
    if report := options.get("report"):
        inputs = [str(each) for each in sources if is_path(each)]
        with replacing(pathlib.Path(report).expanduser(), inputs) as draft, draft.open("wb") as stream:
            found.write_report(stream, [notice for notice in notices if not notice.startswith("Using ")])
    show: Any = options.get("show", ())
    table = found.summary(show) if options.get("summary") else found.listed(bool(options.get("excerpts")), show)
    return as_callers(table, source, {"id": source, "other_id": sources[-1]})


def found_in(sources: Sequence[Any], options: Mapping[str, Any]) -> "Passages":
    """The passages of one source or two."""
    from likewise.alignment.passages import Passages

    restrictions, least = picked(Restrictions, options), picked(Wanted, options).min_score or 0
    scale = sources[0]._scale_for(options) if isinstance(sources[0], Items) else picked(Scale, options)
    workers = workers_of(scale, options.get("threads"))
    return Passages(*prepared(sources, options), options.get("to", ()), restrictions, least, workers)


def prepared(sources: Sequence[Any], options: Mapping[str, Any]) -> tuple[list[Records], "Wording"]:
    """The documents and their wording, which is the same whichever item's passages are wanted."""
    from likewise.alignment.documents import read_documents, wording_of

    given = [each._backend.local() if isinstance(each, Items) else corpus_or_source(each) for each in sources]
    inherited = next((each.settings.given() for each in given if isinstance(each, Corpus)), {})
    inherited = {name: value for name, value in inherited.items() if name not in ("id", "title", "merge_by", *ROLES)}
    settings = read_settings(inherited | dict(options))
    templates = [read_text(path, settings.encoding) for path in options.get("template", ())]
    sides = read_documents([each.records if isinstance(each, Corpus) else each for each in given], settings)
    return sides, wording_of(sides, settings, templates, options.get("common"))
