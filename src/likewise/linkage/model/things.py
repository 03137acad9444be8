"""The model for all but people: a weighted mean of the attributes' similarities, and a threshold from the data."""

from collections.abc import Callable

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.reading import corpus_of
from likewise.corpus.space import Space
from likewise.engine.rescoring import score_pairs
from likewise.linkage.model.attributes import Attribute
from likewise.linkage.model.evidence import Evidence, Model, Pairs, Problem, Search, Values
from likewise.linkage.model.threshold import choose_threshold
from likewise.schema.kinds import KINDS
from likewise.schema.profile import mean_words
from likewise.schema.roles import FieldSpec, Roles
from likewise.settings import Settings

_CANDIDATES = 12
_LOG_ODDS_PER_UNIT = 35  # of similarity: 0.06 above the threshold makes a probability of 0.9
_WHOLE_ROW = 0.45  # the share of the similarity that comes from the characters of all short attributes together
_OTHER_NUMBERS = 0.1  # what it loses if each of two names has a number or code that the other lacks
_ONLY_OTHER_NUMBERS = 0.4  # or if that is all that they differ in, as two sizes or models do
_NAME_AND_CONTACT = 0.12  # what it gains if a rare name and a rare phone number or e-mail address are both the same
_RARE = 4  # rows
_KIND_WEIGHTS = {"amount": 0.4, "text": 0.5, "email": 1.3, "phone": 1.3}
_SHORT_WORDS = 3
_NAMES = ("name", "person", "category")

Similarity = Callable[[Pairs], Array]


class Things(Model):
    """An attribute's weight is its share of the mean, times how far its similarity is from the threshold."""

    def __init__(self, problem: Problem, search: Search) -> None:
        attributes, threads = problem.attributes, problem.threads
        self._values = [Values(each.values, threads) for each in attributes]
        self._importance = np.array([importance(*own) for own in zip(attributes, self._values, strict=True)])
        self._kinds = np.array([each.kind for each in attributes])
        self._names = [
            each.values for each in attributes if each.kind in _NAMES and each.values.str.contains(r"\d").any()
        ]
        short = [each for each in attributes if each.kind not in ("amount", "text", "coordinate")] or attributes
        whole = pl.select(pl.concat_str([pl.lit(each.values) for each in short], separator=" ", ignore_nulls=True))
        measure = "tfidf" if any(each.kind == "text" for each in short) else "chars"
        self._whole = cosines(whole.to_series(), measure, threads)
        self._similarities = [
            _similarity(each, values, threads, self._whole if len(short) == 1 and each is short[0] else None)
            for each, values in zip(attributes, self._values, strict=True)
        ]
        self.candidates, self._threshold = search(whole.to_series(), measure, _CANDIDATES), 0.0
        similarity = self.evidence(self.candidates).total / _LOG_ODDS_PER_UNIT
        self._threshold, self.sharing = choose_threshold(problem, self.candidates, similarity)
        self.totals = _LOG_ODDS_PER_UNIT * (similarity - self._threshold)

    def evidence(self, pairs: Pairs) -> Evidence:
        both = np.array([values.both(pairs) for values in self._values])
        similarities = np.zeros(both.shape)
        for own, filled, values, similarity in zip(similarities, both, self._values, self._similarities, strict=True):
            own[same := values.same(pairs)] = 1
            own[filled & ~same] = similarity(pairs.where(filled & ~same))
        shares = self._importance[:, None] * both
        shares *= (1 - _WHOLE_ROW) / np.maximum(shares.sum(axis=0), 1e-9)
        rest = {"(all fields together)": _WHOLE_ROW * self._whole(pairs) - (1 - shares.sum(axis=0)) * self._threshold}
        if self._names:
            rest["(other numbers)"] = -np.max([_other_numbers(own, pairs) for own in self._names], axis=0)
        if (contacts := np.isin(self._kinds, ("phone", "email"))).any():
            rare = np.array([own.same(pairs) & (own.counts[own.codes[pairs.rows]] <= _RARE) for own in self._values])
            telling = rare[np.isin(self._kinds, _NAMES) & (self._importance > 0.8 * self._importance[contacts].min())]
            rest["(same name and contact)"] = _NAME_AND_CONTACT * (telling.any(axis=0) & rare[contacts].any(axis=0))
        weights = _LOG_ODDS_PER_UNIT * shares * (similarities - self._threshold)
        return Evidence(weights, (2 * similarities - 1) * both, {k: _LOG_ODDS_PER_UNIT * v for k, v in rest.items()})


def importance(attribute: Attribute, values: Values) -> float:
    """More for an attribute whose values differ more, and for names and addresses with more words."""
    words = mean_words(attribute.values.head(2000)) if attribute.kind in (*_NAMES, "address") else 1
    return float(max(values.entropy, 0.1) * _KIND_WEIGHTS.get(attribute.kind, np.sqrt(np.clip(words, 1, 6))))


def cosines(texts: pl.Series, measure: str, threads: int | None) -> Similarity:
    """What scores pairs of these texts."""
    roles = Roles(None, None, (FieldSpec("text", ("text",)),))
    corpus = corpus_of([texts.to_frame("text")], roles, Settings(measure=measure, threads=threads))
    rows = Space.fit(corpus.fields, corpus.features)[1].rows
    return lambda pairs: score_pairs(rows, rows, *pairs, threads)


def _similarity(attribute: Attribute, values: Values, threads: int | None, known: Similarity | None) -> Similarity:
    """For pairs of values that differ: from 0 for unrelated ones to nearly 1. Their cosines may be `known`."""

    def by_edits(pairs: Pairs, unrelated: float, own: Values = values) -> Array:
        distances, lengths = own.edits(pairs)
        return np.asarray(np.clip(1 - distances / lengths / (1 - unrelated), 0, 1))

    if attribute.kind == "amount":
        numbers = attribute.values.cast(pl.Float64, strict=False).to_numpy()
        return lambda pairs: _closeness(numbers[pairs.rows], numbers[pairs.others])
    if attribute.kind == "text":
        by_words = known or cosines(attribute.values, "tfidf", threads)
        return lambda pairs: np.minimum(1.5 * by_words(pairs), 1)
    if attribute.kind in ("date", "coordinate"):
        column = KINDS[attribute.kind](attribute.values, threads)
        return lambda pairs: column.compare_rows(*pairs).close
    if attribute.kind not in (*_NAMES, "address"):
        return lambda pairs: 0.85 * by_edits(pairs, 0.55)
    by_characters = known or cosines(attribute.values, "chars", threads)
    if mean_words(attribute.values.head(2000)) > _SHORT_WORDS:
        return by_characters
    return lambda pairs: np.maximum(by_characters(pairs), by_edits(pairs, 0.5))


def _closeness(first: Array, second: Array) -> Array:
    """0 where one amount is twice the other, or is no number."""
    gaps = np.abs(first - second) / np.maximum(np.abs(first), np.abs(second))
    return np.asarray(np.nan_to_num(np.clip(1 - 2 * gaps, 0, 1)) ** 2)


def _other_numbers(names: pl.Series, pairs: Pairs) -> Array:
    """What each pair of names loses for its numbers."""
    has_digit, losses = names.str.contains(r"\d").fill_null(False).to_numpy(), np.zeros(len(pairs.rows))
    some = pairs.where(both := has_digit[pairs.rows] & has_digit[pairs.others])
    with_digits = names.set(pl.Series(~has_digit), None)
    words, packed = (Values(with_digits.str.replace_all(rest, ""), 1) for rest in (r"[\d., ]", " "))
    is_variant = words.same(some) & ~packed.same(some)
    losses[both] = _numbers_differ(names, some) * np.where(is_variant, _ONLY_OTHER_NUMBERS, _OTHER_NUMBERS)
    return losses


def _numbers_differ(names: pl.Series, pairs: Pairs) -> Array:
    """Whether each of two names has a word with digits that the other lacks. A long code may be part of a word."""
    codes = pl.DataFrame({"codes": names.str.extract_all(r"\S*\d\S*"), "letters": names.str.replace_all(" ", "")})
    lacking = np.zeros((2, len(pairs.rows)), bool)
    for lacks, own, other in zip(lacking, pairs, pairs[::-1], strict=True):
        each = (
            codes[other]
            .with_columns(code=codes["codes"].gather(own))
            .with_row_index()
            .explode("code")
            .drop_nulls("code")
        )
        code = pl.col("code")
        is_part = (code.str.len_bytes() > 3) & pl.col("letters").str.contains(code, literal=True)
        found = pl.col("codes").list.contains(code) | is_part
        lacks[each.filter(~found.fill_null(True))["index"].to_numpy()] = True
    return np.asarray(lacking.all(axis=0))
