"""Cut documents into sections, which can be searched as the items of a corpus."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.fields.terms import TermField
from likewise.io.read.fingerprints import text_key
from likewise.io.read.outlines import Outline, Place
from likewise.records.records import Records
from likewise.values.caching import cached_on_owner
from likewise.values.markup import without_html

TEXT = "text"  # the column that a document's outline belongs to
# In a PDF, a section on more pages than this is cut at each page. So are pages with no heading.
_MOST_PAGES = 3


class Section(NamedTuple):
    """A part of an item's text. `body` is where its words start after any heading. `pages` count from there too."""

    item: int
    start: int
    body: int
    stop: int
    heading: str | None
    pages: list[Place]

    def page_at(self, offset: int) -> int | None:
        """The page of a character, which is counted from `body`."""
        at = bisect_right([place.start for place in self.pages], offset)
        return self.pages[max(at - 1, 0)].page if self.pages else None


@dataclass(frozen=True)
class _SectionRecords(Records):
    """A section meets a condition if its item does."""

    items: Records | None = None
    owners: Array | None = None

    def passing(self, where: str | None) -> Array | None:
        found = None if self.items is None else self.items.passing(where)
        return None if found is None else found[self.owners]


class Sections(NamedTuple):
    """`corpus` has an item for each of `parts`. `owners` are their items' positions."""

    corpus: Corpus
    parts: list[Section]
    owners: Array


@cached_on_owner
def sections_of(corpus: Corpus) -> Sections | None:
    """None unless some searched text has an outline. An item with no outline is one section."""
    records, outlines = corpus.records, corpus.outlines or {}
    if not any(outlines.values()) or TEXT not in records.roles.texts:
        return None
    texts = records.column(TEXT).cast(pl.String).fill_null("").to_list()
    parts = [part for at, text in enumerate(texts) for part in _cut(at, text, outlines.get(text_key(text), ()))]
    headings = without_html(pl.Series([part.heading for part in parts], dtype=pl.String).fill_null(""))
    parts = [part._replace(heading=heading or None) for part, heading in zip(parts, headings, strict=True)]
    owners = np.array([part.item for part in parts], np.int64)
    if len(parts) > len(corpus):
        corpus = _as_corpus(corpus, owners, [texts[part.item][part.start : part.stop] for part in parts])
    return Sections(corpus, parts, owners)


def _cut(item: int, text: str, outline: Outline) -> Iterator[Section]:
    """A heading with no text of its own joins the next section."""
    pages, headings = [place for place in outline if place.page], [place for place in outline if not place.page]
    page_starts, start = [place.start for place in pages], 0
    for heading, following in pairwise([Place(0, 0), *headings, None]):
        assert heading is not None
        stop, name = following.start if following else len(text), text[heading.start : heading.stop]
        body = min(heading.stop + bool(name), stop)
        if following and body == stop:
            continue
        breaks = page_starts[bisect_right(page_starts, body) : bisect_left(page_starts, stop)]
        for end in [*(breaks if not name or len(breaks) >= _MOST_PAGES else []), stop]:
            own = pages[max(bisect_right(page_starts, body) - 1, 0) : bisect_left(page_starts, end)]
            yield Section(item, start, body, end, name, [place._replace(start=place.start - body) for place in own])
            start = body = end


def _as_corpus(corpus: Corpus, owners: Array, texts: list[str]) -> Corpus:
    """An item's other columns go with its first section, so that each word is counted once."""
    records, settings = corpus.records, corpus.settings
    firsts = pl.Series(np.where(np.diff(owners, prepend=-1) > 0, owners, -1)).replace(-1, None)
    roles = replace(records.roles, fields=tuple(field.spec for field in corpus.fields_like(TermField).values()))
    frame = pl.DataFrame(records.frame[name].gather(firsts) for name in roles.columns)
    frame = frame.with_columns(pl.Series(TEXT, texts, pl.String))
    ids = records.spelled_ids.gather(firsts).fill_null("\0" + pl.int_range(len(texts), eager=True).cast(pl.String))
    settings = replace(settings, measure=None) if settings.measure == "soft" else settings  # near words are not used
    cut = Corpus(_SectionRecords(frame, ids, roles, items=records, owners=owners), {}, settings)
    features = {}
    for name, field in cut.fields.items():
        known = corpus.features[name]
        features[name] = field.complete(field.extract(field.cells(frame), known), known)
    return replace(cut, features=features)
