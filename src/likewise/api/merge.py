from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

import numpy as np
import polars as pl

from likewise import options as o
from likewise.api.base import Items, PandasLike, PandasTable, Table, as_callers, linker_of, rows_of
from likewise.api.match import match_batches
from likewise.api.running import run_job
from likewise.api.signatures import public
from likewise.arrays import Array
from likewise.backends.opening import Scale
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_settings
from likewise.errors import LikewiseError
from likewise.io.read.sources import is_path, name_of, read_table
from likewise.io.write.writing import replacing
from likewise.keywords import picked
from likewise.notices import counted, silenced
from likewise.pairs.restrictions import Restrictions
from likewise.settings import Settings

if TYPE_CHECKING:
    from likewise.linkage.merge.stack import Stack


@overload
def merge(source: Items[Table], *more: o.Source, **options: Unpack[o.Merge]) -> Table: ...
@overload
def merge(source: PandasLike, *more: o.Source, **options: Unpack[o.Merge]) -> PandasTable: ...
@overload
def merge(source: o.Source, *more: o.Source, **options: Unpack[o.Merge]) -> pl.DataFrame: ...
@public
def merge(source: Any, *more: o.Source, **options: Unpack[o.Merge]) -> Any:
    """Make one complete row for each thing, from one source or several.

    Rows are merged if the probability that they are the same thing is 0.9 or more. A filled value beats an empty one.

    >>> shops = {"name": ["Acme Bolts Ltd", "Quill", "ACME BOLTS"], "phone": [None, None, "555 010 4477"]}
    >>> merge(shops).drop("entity").rows()
    [('ACME BOLTS', '555 010 4477', 2), ('Quill', None, 1)]

    Args:
        source: Any source, or a `Collection`.
        more: Further sources. Their columns are paired with the first one's, and their ids may clash.

    Returns: A table: entity, the sources' columns, rows. With `rows`: entity, id, source, the columns, probability.
        With `conflicts`: entity, id, source, column, value, chosen.
    Raises: `LikewiseError` if a source cannot be read, or if `previous` is no result of `rows`.
    """
    sources = source, *more
    if workbook := options.get("workbook"):
        if "review" in options:
            raise LikewiseError("workbook has no effect with `--review`.")
        target = Path(workbook).expanduser().resolve()
        if target.suffix.lower() != ".xlsx" or target in (own.resolve() for own in _files(sources, options)):
            raise LikewiseError(f"workbook must name an .xlsx file that is no input, not {str(workbook)!r}.")
    return as_callers(pl.concat(merge_batches(sources, options)), source, {})


def merge_batches(sources: Sequence[Any], options: Mapping[str, Any]) -> Iterator[pl.DataFrame]:
    """The table that the options ask for, in batches. They must have been checked. This also writes the `workbook`."""
    return run_job(_merged, sources, options)


def _merged(sources: Sequence[Any], options: Mapping[str, Any]) -> list[pl.DataFrame]:
    from likewise.linkage.merge import tables
    from likewise.linkage.merge.previous import ROWS_SHEET

    sheets = merge_sheets(sources, options)
    if "review" in options:
        return [sheets["review"]]
    advice = "`--conflicts` lists them."
    if workbook := options.get("workbook"):
        from likewise.io.write.xlsx import write_sheets

        advice = f"The sheet {tables.CONFLICTS_SHEET} lists them."
        with replacing(Path(workbook).expanduser(), _files(sources, options)) as draft, draft.open("wb") as stream:
            write_sheets({name: [table] for name, table in sheets.items()}, stream)
    if options.get("conflicts"):
        return [sheets[tables.CONFLICTS_SHEET]]
    tables.announce_conflicts(sheets[tables.CONFLICTS_SHEET], advice)
    return [sheets[ROWS_SHEET if options.get("rows") else tables.MERGED_SHEET]]


def merge_sheets(sources: Sequence[Any], options: Mapping[str, Any]) -> dict[str, pl.DataFrame]:
    """The sheets of the workbook by name. With the option `review`, only the table of that name."""
    from likewise.linkage.decision import announce, review_table
    from likewise.linkage.merge.choice import read_preferences
    from likewise.linkage.merge.previous import Previous
    from likewise.linkage.merge.tables import merge_tables
    from likewise.linkage.review.decisions import read_decisions

    stack = read_stack(sources, settings := read_settings(options))
    rules = read_preferences(options.get("prefer", ()), stack.frame.columns)
    previous = Previous(options["previous"], stack) if "previous" in options else None
    records, restrictions = stack.records(settings), picked(Restrictions, options)
    decisions = read_decisions(options.get("decisions"), [records], may_be_gone=bool(previous))
    decisions = previous.with_answers(decisions) if previous else decisions
    linker = linker_of([records], Corpus(records, {}, settings), restrictions, decisions, picked(Scale, options))
    things = counted(len(np.unique(linker.sure_groups[0])), "thing")
    announce(linker, f"{counted(len(records), 'row')} are {things}")
    if "review" in options:
        return {"review": review_table(linker, [records], linker.questions(options["review"]), [()])}
    return merge_tables(stack, linker, decisions, rules, previous, _sure_matches, settings)


def read_stack(sources: Sequence[Any], settings: Settings) -> "Stack":
    """The rows of all the sources under one header."""
    from likewise.linkage.merge.stack import Stack

    own = [settings.for_reading(place, len(sources)) for place in range(len(sources))]
    frames = [read_table(rows_of(source), each) for source, each in zip(sources, own, strict=True)]
    ids = [_own_id(settings, place, len(own)) for place in range(len(own))]
    return Stack.of(frames, _names(sources), ids, settings)


def _files(sources: Sequence[Any], options: Mapping[str, Any]) -> list[Path]:
    answers = options.get("decisions")
    every = [*sources, *(answers if isinstance(answers, list | tuple) else [answers])]
    return [Path(own).expanduser() for own in every if is_path(own)]


def _own_id(settings: Settings, place: int, count: int) -> str | None:
    names = (settings.id or "").split("=")
    return names[place] if len(names) == count > 1 else settings.id


def _names(sources: Sequence[Any]) -> list[str]:
    """Each file's name. Tables in memory, and files of one name, are told apart by their number from 1."""
    names = [Path(name_of(source)).name if is_path(source) else "" for source in sources]
    return [name if name and names.count(name) == 1 else f"{at} {name}".strip() for at, name in enumerate(names, 1)]


def _sure_matches(left: pl.DataFrame, right: pl.DataFrame) -> tuple[Array, Array]:
    from likewise.linkage.model.evidence import SURE

    with silenced():
        found = pl.concat(match_batches(left, right, {"id": "none"})).filter(pl.col("probability") >= SURE)
    return found["id"].to_numpy(), found["other_id"].to_numpy()
