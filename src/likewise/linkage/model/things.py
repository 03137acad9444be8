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
from likewise.schema.kinds.text import LONGEST_NAME
from likewise.schema.profile import mean_words
from likewise.schema.roles import FieldSpec, Roles
from likewise.settings import Settings

_CANDIDATES = 12
_LOG_ODDS_PER_UNIT = 35  # of similarity: 0.06 above the threshold makes a probability of 0.9
_WHOLE_ROW = 0.45  # the share of the similarity that comes from the characters of all short attributes together
_CONFLICT = 0.3  # what an attribute's similarity loses if its values name two things
_OTHER_NUMBERS = 0.1  # what it loses if each of two names has a number or code that the other lacks
_ONLY_OTHER_NUMBERS = 0.4  # or if that is all that they differ in, as two sizes or models do
_NAME_AND_CONTACT = 0.12  # what it gains if a rare name and a rare phone number or e-mail address are both the same
_RARE = 4  # rows
_KIND_WEIGHTS = {"amount": 0.4, "text": 0.5, "email": 1.3, "phone": 1.3}
_NAMES = ("name", "person", "category")


class Things(Model):
    """An attribute's weight is its share of the mean, times how far its similarity is from the threshold."""

    def __init__(self, problem: Problem, search: Search) -> None:
        threads, columns = problem.threads, [each.values for each in problem.attributes]
        self._kinds = np.array([_compared_as(each) for each in problem.attributes])
        self._columns = [KINDS[kind](own, threads) for kind, own in zip(self._kinds, columns, strict=True)]
        self._values = [Values(own, threads) for own in columns]
        self._importance = np.array([_importance(*own) for own in zip(self._kinds, self._values, strict=True)])
        self._without_numbers = {
            at: Values(columns[at].str.replace_all(r"[\d., ]", ""), 1)
            for at in np.flatnonzero(np.isin(self._kinds, ("name", "category")))
            if columns[at].str.contains(r"\d").any()
        }
        short = np.flatnonzero(~np.isin(self._kinds, ("amount", "text", "coordinate")))
        joined = short if len(short) else np.arange(len(columns))
        whole = pl.select(pl.concat_str([pl.lit(columns[at]) for at in joined], separator=" ", ignore_nulls=True))
        measure = "tfidf" if "text" in self._kinds[joined] else "chars"
        self._whole = _cosines(whole.to_series(), measure, threads)
        self.candidates, self._threshold = search(whole.to_series(), measure, _CANDIDATES), 0.0
        similarity = self.evidence(self.candidates).total / _LOG_ODDS_PER_UNIT
        self._threshold, self.sharing = choose_threshold(problem, self.candidates, similarity)
        self.totals = _LOG_ODDS_PER_UNIT * (similarity - self._threshold)

    def evidence(self, pairs: Pairs) -> Evidence:
        both = np.array([values.both(pairs) for values in self._values])
        close, partial, conflict = np.array([own.compare_rows(*pairs) for own in self._columns]).swapaxes(0, 1)
        similarities = (close + partial) / 2 - _CONFLICT * conflict
        shares = self._importance[:, None] * both
        shares *= (1 - _WHOLE_ROW) / np.maximum(shares.sum(axis=0), 1e-9)
        rest = {"(all fields together)": _WHOLE_ROW * self._whole(pairs) - (1 - shares.sum(axis=0)) * self._threshold}
        if self._without_numbers:
            losses = [
                conflict[at] * np.where(words.same(pairs), _ONLY_OTHER_NUMBERS, _OTHER_NUMBERS)
                for at, words in self._without_numbers.items()
            ]
            rest["(other numbers)"] = -np.max(losses, axis=0)
        if (contacts := np.isin(self._kinds, ("phone", "email"))).any():
            rare = np.array([own.same(pairs) & (own.counts[own.codes[pairs.rows]] <= _RARE) for own in self._values])
            telling = rare[np.isin(self._kinds, _NAMES) & (self._importance > 0.8 * self._importance[contacts].min())]
            rest["(same name and contact)"] = _NAME_AND_CONTACT * (telling.any(axis=0) & rare[contacts].any(axis=0))
        weights = _LOG_ODDS_PER_UNIT * shares * (similarities - self._threshold)
        return Evidence(
            weights, np.maximum(2 * similarities - 1, -1) * both, {k: _LOG_ODDS_PER_UNIT * v for k, v in rest.items()}
        )


def _compared_as(attribute: Attribute) -> str:
    """A short sentence, such as a title that ends in a full stop, names a thing."""
    is_short = attribute.kind == "text" and mean_words(attribute.values.head(2000)) <= LONGEST_NAME
    return "name" if is_short else attribute.kind


def _importance(kind: str, values: Values) -> float:
    """More for an attribute whose values differ more, and for names and addresses with more words."""
    words = mean_words(values.cells.head(2000)) if kind in (*_NAMES, "address") else 1
    return float(max(values.entropy, 0.1) * _KIND_WEIGHTS.get(kind, np.sqrt(np.clip(words, 1, 6))))


def _cosines(texts: pl.Series, measure: str, threads: int | None) -> Callable[[Pairs], Array]:
    """What scores pairs of these texts."""
    roles = Roles(None, None, (FieldSpec("text", ("text",)),))
    corpus = corpus_of([texts.to_frame("text")], roles, Settings(measure=measure, threads=threads))
    rows = Space.fit(corpus.fields, corpus.features)[1].rows
    return lambda pairs: score_pairs(rows, rows, *pairs, threads)
