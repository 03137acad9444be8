"""Name each topic by the words, phrases and tags that tell its items from the others."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Array, Sparse, with_values
from likewise.corpus.corpus import Corpus
from likewise.fields.lexicon import Lexicon
from likewise.fields.tags import TagsField
from likewise.fields.terms import TermField
from likewise.fields.tfidf import TextField
from likewise.schema.inference import with_language
from likewise.settings import Settings
from likewise.text.counter import TermCounter, cleaned
from likewise.text.counts import Counts
from likewise.text.languages import function_words, language_of, stems
from likewise.topics.centroids import membership
from likewise.topics.phrases import Phrases

OUTLIERS = "(outliers)"
_WORDS, _CANDIDATES = 4, 30
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 60, 1000  # of each topic and each text: enough to show which phrases are usual
# A number, a code or a short word such as "bn" says less to a reader, so it must tell much more to be chosen.
_PLAIN, _NOT_PLAIN = r"^\D*(\p{L}{3}|\p{Han}|\p{Hangul}{2})\D*$", 0.4


def topic_names(corpus: Corpus, topics: Array, fits: Array, name_of: Callable[[int], str]) -> list[str]:
    """A name for each topic from 0 on. One with no telling word takes the `name_of` its most typical item."""
    held = list(_terms(corpus))
    terms = pl.concat([pl.Series([], dtype=pl.String), *(own for own, _ in held)])
    matrix = sparse.hstack([sparse.csr_array((len(topics), 0)), *(own for _, own in held)], format="csr")
    counts, sizes = membership(topics) @ with_values(matrix, np.ones(matrix.nnz)), np.bincount(topics)
    worth = np.where(terms.str.contains(_PLAIN), 1, _NOT_PLAIN)
    totals, names = counts.sum(axis=0), [OUTLIERS]
    phrases = Phrases([_sample(corpus, topics == topic) for topic in range(len(sizes))], language_of(corpus.settings))
    tags = {tag for name in corpus.fields_like(TagsField) for tag in corpus.features[name][Counts].terms}
    for topic in range(1, len(sizes)):
        own = counts[[topic]]
        inside, outside = (
            own.data / sizes[topic],
            (totals[own.indices] - own.data + 1) / (len(topics) - sizes[topic] + 2),
        )
        # Common in the topic, and far more so than elsewhere. The root keeps words such as "said" from winning.
        telling = np.sqrt(inside) * (inside / (inside + outside)) ** 3 * (own.data > 1)
        telling *= worth[own.indices]
        best = np.lexsort((own.indices, -telling))[:_CANDIDATES]
        found = terms.gather(own.indices[best[telling[best] > 0]])
        words = _distinct(term if term in tags else phrases.around(term, topic) for term in found)
        typical = int(np.argmax(np.where(topics == topic, fits, -1)))
        names.append(", ".join(words) or f"like {name_of(typical)}")
    return names


def _distinct(terms: Iterable[str]) -> list[str]:
    """The first terms that add a word. Words that begin alike are one: election, elected.

    A phrase takes the place of the earlier terms that it contains.
    """
    kept: dict[str, set[str]] = {}
    for term in terms:
        beginnings = {word[:5] for word in term.lower().replace("-", " ").split()}
        if beginnings.difference(*kept.values()):
            kept = {earlier: own for earlier, own in kept.items() if not own <= beginnings} | {term: beginnings}
        if len(kept) == _WORDS:
            break
    return list(kept)


def _sample(corpus: Corpus, is_member: Array) -> list[str]:
    """The openings of the texts of some members, evenly spread. A view has only its shown fields."""
    members = np.flatnonzero(is_member)
    frame = corpus.records.frame[members[:: len(members) // _SAMPLED_TEXTS + 1]]
    cells = (field.cells(frame) for field in corpus.fields.values() if field.is_text)
    return [text for own in cells for text in cleaned(own, corpus.settings).str.head(_SAMPLED_CHARACTERS)]


def _terms(corpus: Corpus) -> Iterator[tuple[pl.Series, Sparse]]:
    """The terms of each field, with their counts. Where no field has words, those of the texts or the titles."""
    fields, records = corpus.fields_like(TermField), corpus.records
    words = [corpus.features[name][Counts] for name, own in corpus.fields_like(TextField).items() if own.has_words]
    settings = Settings(
        language=corpus.settings.language, ignore=corpus.settings.ignore, threads=corpus.settings.threads
    )
    if not words:
        cells = [field.cells(records.frame) for field in fields.values() if field.is_text and not records.dropped]
        cells = cells or [own for own in (records.titles,) if own is not None and not fields]
        settings = with_language(settings, cells)
        words = [TermCounter(settings).count(own) for own in cells]
    language = language_of(settings)
    for counts in words:
        lexicon, aligned = Lexicon.fit(counts, language, settings)
        light = stems(pl.Series(function_words(language), dtype=pl.String), language)
        kept = (lexicon.labels.str.contains(r"\p{L}") & ~lexicon.keys.is_in(light.implode())).arg_true().to_numpy()
        yield lexicon.labels.gather(kept).str.strip_suffix("'s"), aligned.matrix[:, kept]
    for name in corpus.fields_like(TagsField):
        yield corpus.features[name][Counts].terms, corpus.features[name][Counts].matrix
