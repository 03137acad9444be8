"""Documents as sentences, with the words, the word pairs and the vector of each."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from likewise.alignment.boilerplate import DocumentCounts, common_words, distinct_holdings, hashed
from likewise.alignment.references import are_references
from likewise.arrays import Array, Sparse, ranges, sparse_rows, starts_of
from likewise.corpus.space import Space
from likewise.engine.rescoring import score_pairs
from likewise.engine.rows import Rows
from likewise.fields import fields_of
from likewise.fields.features import Features
from likewise.schema.roles import FieldSpec
from likewise.settings import Settings
from likewise.text.counter import TermCounter
from likewise.text.counts import numbered
from likewise.text.languages import function_words, language_of, stems
from likewise.text.look_alikes import without_look_alikes
from likewise.text.sentences import Sentences, split_sentences
from likewise.text.sequences import Sequences, count_ngrams


@dataclass(frozen=True)
class Documents:
    """Documents split into sentences. Each matrix has a row a sentence, without function words and common text."""

    texts: pl.Series  # as given. The sentences have their look-alike letters undone
    sentences: Sentences
    is_common: Array  # also true of references
    words: Sparse  # the count of each stem
    word_pairs: Sparse  # 1 for each two stems side by side, in either order, that some other sentence has too
    weights: Array  # of the word pairs: 1 / √(the number of other sentences with it)
    rows: Rows

    def compared(self, document: int) -> str:
        """A document's text as it is compared. It has the offsets of the text as given."""
        first, last = self.sentences.firsts[document : document + 2]
        return "".join(self.sentences.texts[int(first) : int(last)].to_list())

    def take(self, chosen: Array) -> Documents:
        """The chosen documents, numbered from 0."""
        old, starts, stops = self.sentences, self.sentences.firsts[chosen], self.sentences.firsts[chosen + 1]
        own, owners = ranges(starts, stops), np.repeat(np.arange(len(chosen)), stops - starts)
        sentences = Sentences(
            _copied(old.texts, own), owners, old.starts[own], old.ends[own], old.sizes[own], starts_of(stops - starts)
        )
        pairs = self.word_pairs[own]
        used, columns = np.unique(pairs.indices, return_inverse=True)
        pairs = sparse_rows(pairs.data, columns, pairs.indptr, len(used))
        texts, weights = _copied(self.texts, chosen), self.weights[used]
        return Documents(texts, sentences, self.is_common[own], self.words[own], pairs, weights, self.rows.take(own))


@dataclass(frozen=True)
class Wording(Documents):
    """All the documents of a job, with the statistics that are needed to score passages."""

    is_reference: Array
    sides: DocumentCounts
    space: Space
    features: Features
    settings: Settings

    @classmethod
    def of(
        cls, texts: pl.Series, plain: pl.Series, sides: DocumentCounts, settings: Settings, common_share: float
    ) -> Wording:
        """`texts` has the documents as `DocumentCounts` orders them. `plain` has no look-alike letters."""
        language = language_of(settings)
        settings = replace(settings, stop_words=settings.stop_words or function_words(language) or None)
        sentences = split_sentences(plain)
        size, unbroken = len(sentences.owners), _unbroken(sentences.texts)
        terms, (numbers, starts) = _sequences(unbroken, settings)
        keys, stem_of = numbered(stems(terms, language))
        places = np.repeat(np.arange(size, dtype=np.int32), np.diff(starts))
        common = common_words(stem_of[numbers], sentences.owners[places], sides, common_share)
        is_reference = are_references(plain, sentences)
        is_common = is_reference | (2 * np.bincount(places[common], minlength=size) > np.diff(starts))
        kept = ~(common | is_common[places])
        numbers, places = numbers[kept], places[kept]
        starts = starts_of(np.bincount(places, minlength=size))
        fields = fields_of([FieldSpec("text", ("text",))], settings)
        if settings.measure_name == "tfidf" and not settings.ngrams:
            features = Features(count_ngrams(terms, Sequences(numbers, starts), range(1, 2)))
        else:
            features = fields["text"].complete(
                fields["text"].extract(unbroken.set(pl.Series(is_common), ""), None), None
            )
        space, vectors = Space.fit(fields, {"text": features})
        words = count_ngrams(keys, Sequences(stem_of[numbers], starts), range(1, 2)).matrix
        pairs, weights = _word_pairs(stem_of[numbers], places, size)
        documents = Documents(texts, sentences, is_common, words, pairs, weights, vectors.rows)
        return cls(
            **vars(documents), is_reference=is_reference, sides=sides, space=space, features=features, settings=settings
        )

    def scores(self, first: pl.Series, second: pl.Series) -> Array:
        """The measure's score of each text of `first` with the one beside it, weighed by these sentences."""
        texts, places = _unbroken(without_look_alikes(pl.concat([first, second]))), np.arange(len(first))
        rows = self.space.encode_queries(texts, {"text": self.features}, ["text"], against_items=False).rows
        return score_pairs(rows, rows, places, places + len(first), self.settings.threads)


def _copied(texts: pl.Series, chosen: Array) -> pl.Series:
    """Copy the chosen texts. `gather` would keep the buffers of all texts, and pickle them too."""
    return pl.Series(texts.gather(chosen).to_list(), dtype=pl.String)


def _unbroken(texts: pl.Series) -> pl.Series:
    """With the words that a hyphen splits at the end of a line made whole."""
    return texts.str.replace_all(r"-\r?\n[ \t]*", "")


def _sequences(texts: pl.Series, settings: Settings) -> tuple[pl.Series, Sequences]:
    terms, numbers, starts = TermCounter(replace(settings, measure=None, ngrams=None)).in_sequence(texts)
    return terms, Sequences(numbers, starts)


def _word_pairs(words: Array, places: Array, size: int) -> tuple[Sparse, Array]:
    codes, holders = distinct_holdings(
        hashed([np.minimum(words[:-1], words[1:]), np.maximum(words[:-1], words[1:])]), places[:-1]
    )
    counts = np.diff(np.flatnonzero(np.diff(codes, prepend=~codes[:1])), append=len(codes))
    holders, counts = holders[np.repeat(counts > 1, counts)], counts[counts > 1]
    by_pair = sparse_rows(np.ones(len(holders), np.float32), holders, starts_of(counts), size)
    return sparse.csr_array(by_pair.T), 1 / np.sqrt(counts - 1)
