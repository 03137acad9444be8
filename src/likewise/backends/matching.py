"""Set up a match of two tables, here or on a cluster. `likewise.match` and `Collection.match` both end here."""

from typing import Any

import polars as pl

from likewise.api.arguments import settings_of
from likewise.backends.cluster.backend import Spread, files_of, spread_two_tables
from likewise.backends.cluster.workers import Workers
from likewise.corpus.corpus import Corpus
from likewise.corpus.two_tables import TwoTables
from likewise.errors import check_switches
from likewise.io.read.sources import read_table
from likewise.jobs.match import Matcher
from likewise.jobs.pairs.joiner import Joiner, LocalJoiner
from likewise.jobs.pairs.restrictions import Restrictions
from likewise.jobs.results.tables import Wanted
from likewise.records.roles import KINDS
from likewise.settings import as_tuple, check_scratch, recall_goal


def match(
    left: Any,
    right: Any,
    *,
    k: int | None = 1,
    min_score: float | None = None,
    one_to_one: bool = False,
    histogram: bool = False,
    pairs: Any = None,
    same: Any = None,
    different: Any = None,
    within: Any = None,
    why: bool = False,
    show: Any = None,
    approximate: bool = False,
    recall: float | None = None,
    cluster: Any = None,
    scratch: str | None = None,
    **options: Any,
) -> pl.DataFrame:
    """Each side is a source, or a corpus, whose settings then hold unless the options say otherwise."""
    check_switches(one_to_one=one_to_one, histogram=histogram, approximate=approximate)
    wanted, restrictions = Wanted(k, min_score, why, as_tuple(show)), Restrictions.of(same, different, within)
    inherited = next((side.settings.given() for side in (left, right) if isinstance(side, Corpus)), {})
    for name in ("id", "title", "merge_by", *(KINDS if options.keys() & set(KINDS) else ())):
        inherited.pop(name, None)
    settings = settings_of(inherited | options)
    goal = recall_goal(approximate, recall, cluster)
    check_scratch(scratch, cluster)
    workers = None if cluster is None else Workers(cluster, scratch, settings.threads)
    files = [found for side in (left, right) if (found := files_of(side))]
    joiner: Joiner
    if workers and len(files) == 2 and not (settings.merge_by or histogram):
        *records, spread = spread_two_tables(workers, files, settings, restrictions, wanted.show)
        settings, joiner = spread.settings, spread.joiner(restrictions)
    else:
        sides = [side.records if isinstance(side, Corpus) else read_table(side, settings) for side in (left, right)]
        tables = TwoTables.of(sides[0], sides[1], settings, restrictions.columns)
        records, settings, corpus = [tables.left, tables.right], tables.settings, tables.counted()
        joiner = Spread.of(workers, corpus).joiner(restrictions) if workers else LocalJoiner(corpus, restrictions, goal)
    matcher = Matcher(records[0], records[1], joiner)
    if pairs is not None:
        return matcher.judged(pairs, one_to_one, settings.measure or "tfidf")
    return matcher.histogram() if histogram else matcher.table(one_to_one, wanted)
