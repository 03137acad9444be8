from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack, overload

import polars as pl

from likewise import options as o
from likewise.api.base import (
    Items,
    PandasLike,
    PandasTable,
    Table,
    as_callers,
    columns_read,
    corpus_or_source,
    index_of,
    linker_of,
    with_index,
)
from likewise.api.running import run_job
from likewise.api.signatures import public
from likewise.backends.opening import Scale, joiner_of, open_two
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_settings
from likewise.io.read.objects import is_pandas
from likewise.keywords import picked
from likewise.linkage.match.table import joined_table
from likewise.linkage.review.options import Answering
from likewise.pairs.restrictions import Restrictions
from likewise.results.tables import Wanted
from likewise.settings import ROLES, Settings


@overload
def match(left: Items[Table], right: o.Source, **options: Unpack[o.Match]) -> Table: ...
@overload
def match(left: PandasLike, right: o.Source, **options: Unpack[o.Match]) -> PandasTable: ...
@overload
def match(left: o.Source, right: o.Source, **options: Unpack[o.Match]) -> pl.DataFrame: ...
@public
def match(left: Any, right: o.Source, **options: Unpack[o.Match]) -> Any:
    """Find the matching right row for each left row.

    With no `min_score`, records are decided by a model, and get a `probability`.
    Name a column that differs between the tables as "left=right".

    >>> match(["Acme Ltd", "Bolt"], ["BOLT", "ACME Limited"], min_score=0.2)["other_id"].to_list()
    [1, 0]

    Args:
        left: The rows to find matches for: any source, or a `Collection`, whose settings are then used.
        right: The rows to choose from.

    Returns: A table: id, rank, other_id, score, margin, mutual. A left row with no match has only its id.
        With `join`: the columns of both tables, and the probability.
    Raises: `LikewiseError` if a table cannot be read, or if an option names a column that it lacks.
    """
    table = pl.concat(match_batches(left, right, options))
    if not options.get("join"):
        return as_callers(table, left, {"id": left, "other_id": right})
    joined = with_index(as_callers(table, left, {}), index_of(left))
    if is_pandas(left) and left.ndim == 2 and len(joined) == len(left):  # its own columns keep their pandas types
        return left.assign(
            **{
                name: joined[name].array
                for name in joined.columns[left.shape[1] :]
                if name not in (*left.columns, *left.index.names)
            }
        )
    return joined


def match_batches(left: Any, right: Any, options: Mapping[str, Any]) -> Iterator[pl.DataFrame]:
    """The result of `match` in batches. The options must have been checked."""
    return run_job(_matched, [left, right], options)


def _matched(sources: Sequence[Any], options: Mapping[str, Any]) -> Iterator[pl.DataFrame]:
    sides = corpus_or_source(sources[0]), corpus_or_source(sources[1])
    wanted, restrictions = picked(Wanted, {"k": 1, **options}), picked(Restrictions, options)
    settings, scale, show = match_settings(sides, options), picked(Scale, options), columns_read(options)
    answering = picked(Answering, options)
    by_score = wanted.min_score is not None or wanted.k != 1 or "pairs" in options or bool(options.get("histogram"))
    # The model needs all the columns of both tables in this process.
    tables, backend = open_two(
        *sides,
        settings,
        scale,
        restrictions.columns,
        show and wanted.show if by_score and not options.get("join") else None,
    )

    def shaped(matches: pl.DataFrame) -> pl.DataFrame:
        return joined_table(tables.sides, matches) if options.get("join") else matches

    if not by_score and (answering or (settings.compares_spelling and not tables.roles.has_embedding)):
        from likewise.linkage.match.by_model import decided_match
        from likewise.linkage.review.decisions import read_decisions

        decisions = read_decisions(answering.decisions, tables.sides, answering.one_to_one)
        linker = linker_of(tables.sides, backend.corpus, restrictions, decisions, scale)
        return map(shaped, [decided_match(linker, tables.sides, backend.corpus, wanted, answering)])
    from likewise.linkage.match.by_score import Matcher

    matcher = Matcher(*tables.sides, joiner_of(backend, restrictions, scale))
    if "pairs" in options:
        return iter([matcher.judged(options["pairs"], answering.one_to_one, tables.settings.measure_name)])
    if options.get("histogram"):
        return iter([matcher.histogram(wanted.show)])
    return map(shaped, matcher.tables(answering.one_to_one, wanted))


def match_settings(sides: Sequence[Any], options: Mapping[str, Any]) -> Settings:
    """The options, added to the settings of the first side that is a corpus. A view's hidden fields are left out."""
    corpus = next((side for side in sides if isinstance(side, Corpus)), None)
    if corpus is None:
        return read_settings(options)
    hides_fields = corpus.whole is not None and corpus.records.roles.fields != corpus.whole.records.roles.fields
    own = ("id", "title", "merge_by", *(ROLES if hides_fields or options.keys() & set(ROLES) else ()))
    return read_settings(corpus.settings.given(without=own) | {**options})
