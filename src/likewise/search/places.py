"""Search results with each item's best place: its heading, page and snippet."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.fields.tfidf import TextField
from likewise.search.highlighting import Highlighter, Probe, highlighter_of
from likewise.search.reading import reader_of
from likewise.search.section_ranking import Asked, best_sections, ranked
from likewise.search.sections import TEXT, Section, sections_of
from likewise.search.snippets import MOST_CHARACTERS, NO_MATCH, Window, best_window, snippet
from likewise.values.caching import cached_on_owner
from likewise.values.frames import as_text
from likewise.values.markup import without_html

# After this many searches, HTML is taken out of all texts at once, and not out of each result's.
_OFTEN = 20
_ROWS_AT_ONCE = 2000


class _Prose:
    """The searched texts as a reader sees them, the longest column first. A view has no hidden column to give."""

    def __init__(self, corpus: Corpus) -> None:
        records, self._uses = corpus.records, 0
        fields = [field for field in corpus.fields_like(TextField).values() if field.spec.weight != 0]
        names = [name for field in fields for name in field.spec.columns if name != records.roles.title]
        columns = [as_text(records.frame[name]).fill_null("") for name in names if name not in records.dropped]
        columns.sort(key=lambda own: (own.name != TEXT, -own.head(1000).str.len_bytes().sum()))
        self.columns = {own.name: own for own in columns}
        self._plain: dict[str, pl.Series] = {}

    def cells(self, name: str, items: Array) -> list[str]:
        self._uses += 1
        if name not in self._plain and (self._uses > _OFTEN or len(items) >= _ROWS_AT_ONCE):
            self._plain[name] = without_html(self.columns[name])
        if name in self._plain:
            return list(map(self._plain[name].item, items.tolist()))
        cells = list(map(self.columns[name].item, items.tolist()))  # `gather` would copy a column that is in chunks
        has_markup = any("<" in cell or "&" in cell for cell in cells)
        return without_html(pl.Series(cells)).to_list() if has_markup else cells


@cached_on_owner
def _prose_of(corpus: Corpus) -> _Prose:
    return _Prose(corpus)


@cached_on_owner
def _bodies(corpus: Corpus) -> list[str]:
    """Each section's text without its heading, as a reader sees it."""
    sections, texts = sections_of(corpus), _prose_of(corpus).columns[TEXT].to_list()
    bodies = [texts[part.item][part.body : part.stop] for part in (sections.parts if sections else [])]
    return without_html(pl.Series(bodies, dtype=pl.String)).to_list()


def searched_in(corpus: Corpus) -> Corpus:
    """The corpus of the sections, if the items have any, and else that of the items."""
    return sections.corpus if (sections := sections_of(corpus)) else corpus


def _corrected(corpus: Corpus, texts: Sequence[str]) -> list[str]:
    return [reading.text for reading in reader_of(corpus).read(texts)]


def marker(corpus: Corpus, text: str) -> Callable[[str], list[tuple[int, int]]]:
    """A function that gives the start and stop of each of a query's words in a snippet or a heading."""
    searched = searched_in(corpus)
    probes = highlighter_of(searched).probes(*_corrected(searched, [text]))
    return lambda shown: highlighter_of(searched).spans(shown, probes)


def search_places(corpus: Corpus, texts: Sequence[str], ids: pl.Series | None, asked: Asked) -> pl.DataFrame:
    """query_id if the queries have ids; rank, id, score; heading and page for documents; snippet for any text."""
    sections, searched, prose = sections_of(corpus), searched_in(corpus), _prose_of(corpus)
    if sections and searched is not corpus and not asked.sections:
        own, may_be_corrected = best_sections(corpus, sections, texts, asked).to_dict(), True
    else:
        searcher = asked.searcher(searched)
        own = ranked(
            searched, searcher, texts, asked.why, None if ids is None else pl.int_range(len(texts), eager=True)
        ).to_dict()
        may_be_corrected = bool(searcher.replacements)
    positions = own["id"].to_numpy()
    queries = own["query_id"].to_numpy() if ids is not None else np.zeros(len(positions), np.int64)
    items, places = sections.owners[positions] if sections else positions, []
    # Snippets would take several times as long as many searches of a table do.
    if prose.columns and (ids is None or sections or asked.sections):
        probes = list(map(highlighter_of(searched).probes, _corrected(searched, texts) if may_be_corrected else texts))
        runs = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(positions), _ROWS_AT_ONCE)]
        rows = [
            row for run in runs for row in _places(corpus, positions[run], [probes[at] for at in queries[run].tolist()])
        ]
        places = [pl.Series("snippet", [row[2] for row in rows], pl.String)]
        if sections or (TEXT in prose.columns and "folder" in corpus.records.frame.columns):
            headings = pl.Series("heading", [row[0] for row in rows], pl.String)
            places = [headings, pl.Series("page", [row[1] for row in rows], pl.Int64), *places]
    first = [] if ids is None else [ids.gather(queries).alias("query_id")]
    described = corpus.records.describe(items, asked.show, taken=[column.name for column in (*first, *places)])
    return pl.DataFrame([*first, own["rank"], *described, own["score"], *places, *([own["why"]] if asked.why else [])])


def _places(
    corpus: Corpus, positions: Array, probes: list[list[Probe]]
) -> list[tuple[str | None, int | None, str | None]]:
    """The heading, page and snippet of each item or section. Further columns serve where the first has no match."""
    sections, prose, highlighter = sections_of(corpus), _prose_of(corpus), highlighter_of(searched_in(corpus))
    (first, *others), items = prose.columns, sections.owners[positions] if sections else positions
    parts: list[Section | None] = [None] * len(positions)
    if sections and first == TEXT:
        parts, bodies = [sections.parts[at] for at in positions], _bodies(corpus)
        texts = [bodies[at] for at in positions]
    else:
        texts = prose.cells(first, items)
    places = []
    for item, part, text, own in zip(items.tolist(), parts, texts, probes, strict=True):
        needs_window = part or others or len(text) > MOST_CHARACTERS
        window = best_window(text, own, highlighter) if needs_window else NO_MATCH
        if others and not window.weight and not (part and (part.start or highlighter.spans(part.heading or "", own))):
            cells = [prose.cells(name, np.array([item]))[0] for name in others]
            if better := _in_other_cells(cells, text, own, highlighter):
                (text, window), part = better, None
        shown = snippet(text, window) or None
        places.append((part.heading, part.page_at(window.start), shown) if part else (None, None, shown))
    return places


def _in_other_cells(
    cells: list[str], text: str, probes: list[Probe], highlighter: Highlighter
) -> tuple[str, Window] | None:
    """The cell with the best match, if any has one or the main `text` is empty."""
    windows = [(cell, best_window(cell, probes, highlighter)) for cell in cells if cell]
    best = max(windows, key=lambda pair: pair[1].weight, default=None)
    return best if best and (best[1].weight or not text) else None
