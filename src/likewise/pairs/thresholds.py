"""Help with choosing a minimum score."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.engine.rows import Hits
from likewise.records.records import Records

_SAMPLES, _BAR = 2, 20
_HEAD = {"band": pl.String, "items": pl.Int64, "bar": pl.String}


def histogram(best: Hits, sides: tuple[Records, Records], show: Sequence[Sequence[str]]) -> pl.DataFrame:
    """How many left items have their best score in each tenth, with what was compared in some sample pairs."""
    bands = np.minimum(np.floor(best.scores * 10 + 1e-9), 9).astype(np.int64)
    counts = np.bincount(bands, minlength=10)
    counts[0] += len(sides[0]) - len(bands)
    heads, picks = [], []
    for band in np.flatnonzero(counts)[::-1].tolist():
        inside = np.flatnonzero(bands == band)
        inside = inside[np.argsort(-best.scores[inside], kind="stable")]
        places = np.unique((2 * np.arange(_SAMPLES) + 1) * len(inside) // (2 * _SAMPLES))[: len(inside)]
        bar = "█" * -(-_BAR * counts[band] // counts.max())
        heads += [(f"{band / 10:.1f} to {(band + 1) / 10:.1f}", counts[band], bar), *[(None,) * 3] * (len(places) - 1)]
        picks += inside[places].tolist()
    hits = best.where(np.array(picks, np.int64))
    columns = [pl.Series("score", hits.scores)]
    for name, side, positions, shown in zip(("item", "other"), sides, hits[:2], show, strict=True):
        columns.append(pl.Series(name, [side.preview(at, compared=True) for at in positions], pl.String))
        prefix, taken = ("other_", ()) if name == "other" else ("", (*_HEAD, "item", "other"))
        columns += side.describe(positions, shown, prefix, taken)[1 + (side.titles is not None) :]
    samples = pl.DataFrame(columns)  # only the last band can have none
    return pl.DataFrame(heads, _HEAD, orient="row").hstack(
        pl.concat([samples, samples.clear(len(heads) - len(samples))])
    )


def precision_and_recall(scores: Array, right: Array, possible: int, lowest: float) -> pl.DataFrame:
    """A row for each threshold, for found pairs with these scores, of which `right` marks the true ones."""
    rows = []
    for threshold in np.arange(20, round(lowest * 20) - 1, -1) / 20:
        found = (scores >= threshold) & (scores > 0)
        count, true = int(found.sum()), int(right[found].sum())
        precision, recall = true / count if count else None, true / max(possible, 1)
        rows.append((threshold, count, precision, recall, 2 * true / max(count + possible, 1)))
    schema = {"min_score": pl.Float64, "pairs": pl.Int64} | dict.fromkeys(("precision", "recall", "f1"), pl.Float64)
    return pl.DataFrame(rows, schema, orient="row")
