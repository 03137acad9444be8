"""Rank sections, or documents by their best section."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.notices import silenced
from likewise.records.records import Records
from likewise.results.tables import Wanted
from likewise.schema.roles import Roles
from likewise.search.searcher import Searcher, search
from likewise.search.sections import Sections
from likewise.search.syntax import parse
from likewise.values.caching import cached_on_owner

# To find k documents, this many times k sections are listed; and as many times more while that is too few.
_GROWTH = 6


@dataclass(frozen=True)
class Asked:
    """The options of a search."""

    k: int | None = 10
    min_score: float | None = None
    where: str | None = None
    why: bool = False
    show: Sequence[str] = ()
    sections: bool = False

    def searcher(self, corpus: Corpus) -> Searcher:
        """What answers queries under these options."""
        return Searcher(corpus, self.k, self.min_score, self.where)


def ranked(
    corpus: Corpus, searcher: Searcher, texts: Sequence[str], why: bool, numbers: pl.Series | None
) -> pl.DataFrame:
    """As `search`, with positions as ids."""
    return search(_by_position(corpus), searcher, texts, numbers, Wanted(why=why))


def _listed(corpus: Corpus, texts: Sequence[str], asked: Asked, numbers: pl.Series) -> pl.DataFrame:
    return ranked(corpus, asked.searcher(corpus), texts, asked.why, numbers)


@cached_on_owner
def _by_position(corpus: Corpus) -> Corpus:
    positions = pl.int_range(len(corpus), eager=True)
    return Corpus(Records(positions.to_frame("id"), positions, Roles(None, None, ())), {}, corpus.settings)


def best_sections(corpus: Corpus, sections: Sections, texts: Sequence[str], asked: Asked) -> pl.DataFrame:
    """As `ranked` for the sections, with only the best one of each document. A query's id is its position."""
    passing = corpus.records.passing(asked.where)
    enough = min(asked.k or len(corpus), len(corpus) if passing is None else int(passing.sum()))
    has_operators = np.array([parse(text).has_operators for text in texts], bool)
    tables: list[pl.DataFrame] = []
    pending, k = np.flatnonzero(~has_operators), asked.k and max(enough, 1) * _GROWTH
    while len(pending) or not tables:
        with silenced() if tables else nullcontext():
            found = _listed(
                sections.corpus, [texts[at] for at in pending.tolist()], replace(asked, k=k), pl.Series(pending)
            )
        best = _one_for_each_document(found, sections)
        listed, documents = (np.bincount(own["query_id"], minlength=len(texts)) for own in (found, best))
        pending = np.flatnonzero((listed == k) & (documents < enough))
        tables.append(best.filter(~np.isin(best["query_id"], pending)))
        k = k and k * _GROWTH
    tables += [_with_operators(corpus, sections, texts[at], at, asked) for at in np.flatnonzero(has_operators).tolist()]
    table = pl.concat(tables).sort("query_id", maintain_order=True)
    queries = table["query_id"].to_numpy()
    ranks = np.arange(1, len(table) + 1) - np.searchsorted(queries, queries)
    return table.with_columns(pl.Series("rank", ranks)).filter(ranks <= (asked.k or len(corpus)))


def _with_operators(corpus: Corpus, sections: Sections, text: str, number: int, asked: Asked) -> pl.DataFrame:
    """Phrases and exclusions hold for the whole document. A section that meets them all is preferred."""
    whole, numbers = replace(asked, k=None), pl.Series([number])
    found = _listed(sections.corpus, [text], whole, numbers)
    with silenced():
        allowed = _listed(corpus, [text], Asked(None, where=asked.where), numbers)["id"]
        found = pl.concat([found, _listed(sections.corpus, [parse(text).words], whole, numbers)])
    found = found.filter(np.isin(sections.owners[found["id"].to_numpy()], allowed))
    return _one_for_each_document(found, sections).sort("score", descending=True, maintain_order=True)


def _one_for_each_document(found: pl.DataFrame, sections: Sections) -> pl.DataFrame:
    keys = found["query_id"].to_numpy() * len(sections.owners) + sections.owners[found["id"].to_numpy()]
    return found[np.sort(np.unique(keys, return_index=True)[1])]
