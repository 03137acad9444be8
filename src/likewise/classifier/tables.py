"""The result of `classify`, and the labels that are confused."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import softmax

from likewise.arrays import Array, Sparse, row_of_each_entry
from likewise.classifier.features import features_of
from likewise.classifier.items import Items, Labels
from likewise.classifier.model import Model, Validation, self_trained
from likewise.corpus.corpus import Corpus
from likewise.engine.rows import Hits
from likewise.notices import counted, log
from likewise.pairs.local_joiner import LocalJoiner
from likewise.pairs.restrictions import Restrictions
from likewise.results.explain import REST, as_lists, part_frame

_SAMPLE = 1000  # examples of each label, which show how near an item usually is to one
_UNUSUAL = 0.05  # the share of them that count as far from all others
_NAMED_TERMS, _EXPLAINED_AT_ONCE = 8, 2000


def classify(items: Items, why: bool, show: Sequence[str]) -> pl.DataFrame:
    """id, label, probability; and with `why`, the reasons and the nearest example."""
    corpus, size, (numbers, names) = items.corpus, len(items.examples), items.labels
    matrix, terms = features_of(corpus)
    examples, new, threads = matrix[:size], matrix[size:], corpus.settings.threads
    validation, first = Validation.of(examples, numbers, threads), Model.fit(examples, numbers, threads)
    _announce(validation, items.labels)
    model = self_trained(first, examples, numbers, new, threads)
    chosen = model.scores(new).argmax(axis=1)
    # A model is too sure of the answers that it has learned from, so the first one gives the probability.
    chances = softmax(validation.sharpness * first.scores(new), axis=1)[np.arange(len(chosen)), chosen]
    familiar = _familiarity(corpus, numbers)
    columns = items.new.describe(np.arange(len(chosen)), show, taken=["label", "nearest_id", "nearest"])
    columns += [names.gather(chosen).alias("label"), pl.Series("probability", (chances * familiar).round(9))]
    if not why:
        return pl.DataFrame(columns)
    nearest = _nearest(corpus, np.arange(size, len(corpus)), np.arange(size))[0]
    batches = (slice(at, at + _EXPLAINED_AT_ONCE) for at in range(0, max(len(chosen), 1), _EXPLAINED_AT_ONCE))
    reasons = pl.concat(_reasons(model, new[own], terms, chosen[own], chances[own], familiar[own]) for own in batches)
    previews = [None if at is None else items.examples.preview(at, compared=True).partition("] ")[2] for at in nearest]
    return pl.DataFrame(
        [
            *columns,
            reasons,
            items.examples.ids.gather(nearest).alias("nearest_id"),
            pl.Series("nearest", previews, pl.String),
        ]
    )


def _announce(validation: Validation, labels: Labels) -> None:
    learned = f"Learned {counted(len(labels.names), 'label')} from {counted(len(labels.numbers), 'example')}."
    if not len(validation.rows):
        log.warning("%s No label has a second example to check the accuracy by.", learned)
        return
    commonest = np.bincount(labels.numbers).max() / len(labels.numbers)
    log.warning(
        "%s Cross-validated accuracy: %s; the commonest label alone: %s.",
        learned,
        f"{validation.are_right.mean():.1%}",
        f"{commonest:.1%}",
    )


def _nearest(corpus: Corpus, asked: Array, examples: Array) -> tuple[pl.Series, Array]:
    """For each item that is asked about, the nearest of these examples, if any is near, and its score."""
    hits = Hits.joined(list(LocalJoiner(corpus, Restrictions()).nearest(asked, examples, 1, None)))
    scores, nearest = np.zeros(len(corpus)), pl.Series([], dtype=pl.Int64).clear(len(corpus))
    scores[hits.rows] = hits.scores
    return nearest.scatter(hits.rows, hits.others).gather(asked), scores[asked]


def _familiarity(corpus: Corpus, labels: Array) -> Array:
    """For each new item, a factor that falls from 1 to 0 if it is farther from the examples than they are apart."""
    shuffled = pl.DataFrame({"label": labels}).with_row_index().sample(fraction=1, shuffle=True, seed=0)
    examples = shuffled.filter(pl.int_range(pl.len()).over("label") < _SAMPLE)["index"].sort().to_numpy()
    usual = examples[:: len(examples) // _SAMPLE + 1]
    scores = _nearest(corpus, np.append(usual, np.arange(len(labels), len(corpus))), examples.astype(np.int64))[1]
    # Examples that were copied or made from a template must not make every other wording look strange.
    far = min(np.quantile(scores[: len(usual)], _UNUSUAL), 1 / 3)
    return np.asarray(np.minimum(scores[len(usual) :] / max(far, _UNUSUAL), 1) ** 2)


def _reasons(
    model: Model, rows: Sparse, terms: pl.DataFrame, chosen: Array, chances: Array, familiar: Array
) -> pl.Series:
    """From equal chances for all labels, each term moves the probability in proportion to its part of the score."""
    owners, numbers, even = row_of_each_entry(rows).astype(np.int64), np.arange(len(chosen)), 1 / len(model.offsets)
    parts = rows.data * model.weights[rows.indices, chosen[owners]]
    totals = np.bincount(owners, parts, len(chosen)) + model.offsets[chosen]
    slopes = np.divide(np.maximum(chances - even, 0), totals, out=np.zeros(len(totals)), where=totals > 0)
    found = terms[rows.indices].with_columns(pair=owners, share=parts * slopes[owners])
    found = found.group_by("pair", "field", "term", maintain_order=True).agg(pl.col("share").sum())
    is_named = pl.col("share").abs().rank("ordinal", descending=True).over("pair") <= _NAMED_TERMS
    found = found.with_columns(term=pl.when(is_named).then("term").otherwise(pl.lit(REST)))
    found = found.group_by("pair", "field", "term", maintain_order=True).agg(pl.col("share").sum())
    every = [
        found.select("pair", "field", "term", other_term="term", share="share"),
        part_frame(
            numbers, "(prior)", "(other causes)", "(other causes)", chances - slopes * (totals - model.offsets[chosen])
        ),
        part_frame(numbers, "(unlike the examples)", "(far)", "(far)", chances * (familiar - 1)),
    ]
    return as_lists(pl.concat(every), len(chosen))


def confusions(corpus: Corpus, column: pl.Series) -> pl.DataFrame:
    """label, taken_for, count, share: the mistakes in cross-validation, commonest first. `share` is of that label."""
    numbers, names = Labels.of(column)
    known = np.flatnonzero(numbers >= 0)
    validation = Validation.of(features_of(corpus).matrix[known], numbers[known], corpus.settings.threads)
    answers = pl.DataFrame({"label": validation.labels, "taken_for": validation.scores.argmax(axis=1)})
    wrong = answers.filter(~validation.are_right).group_by("label", "taken_for").len("count")
    wrong = wrong.sort("count", "label", "taken_for", descending=[True, False, False])
    shares = wrong["count"] / pl.Series(np.bincount(validation.labels, minlength=len(names))).gather(wrong["label"])
    return wrong.with_columns(*(names.gather(wrong[own]).alias(own) for own in ("label", "taken_for")), share=shares)
