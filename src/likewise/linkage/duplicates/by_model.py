"""Find duplicate records with no threshold from the user: as pairs, as groups, or as the rows to keep."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.engine.exact.plain import pair_scores
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.linkage.decision import announce, judged, review_table
from likewise.linkage.duplicates.by_score import Form, group_table
from likewise.linkage.duplicates.groups import Groups, preference
from likewise.linkage.duplicates.unique import unique_rows
from likewise.linkage.model.blocking import within_blocks
from likewise.linkage.model.copies import first_in
from likewise.linkage.model.evidence import Pairs
from likewise.linkage.model.linker import Linker
from likewise.notices import counted
from likewise.pairs.restrictions import Restrictions
from likewise.results.tables import Wanted, pair_table
from likewise.values import limits


def decided_duplicates(
    linker: Linker,
    corpus: Corpus,
    form: Form,
    wanted: Wanted,
    restrictions: Restrictions,
    review: int | None,
    is_new: Array | None,
) -> Iterator[pl.DataFrame]:
    """The result in batches. Its pairs are those within its groups."""
    records = corpus.records
    numbers = linker.groups
    sizes = np.bincount(numbers)
    repeats = counted(int(np.maximum(sizes - 1, 0).sum()), "duplicate")
    announce(linker, f"{repeats} in {counted(int((sizes > 1).sum()), 'group')} among {counted(len(records), 'row')}")
    if review is not None:
        return iter([review_table(linker, [records], linker.questions(review, is_new), [wanted.show])])
    if form.unique:
        return iter([unique_rows(corpus, linker, form, restrictions, is_new)])
    if not form.groups:
        if (count := int(sizes @ (sizes - 1) // 2)) > limits.RESULT_ROWS:
            raise LikewiseError(
                f"There would be {count:,} pairs; the limit is {limits.RESULT_ROWS:,}. Use `--groups=True`."
            )
        pairs = Pairs.of(*within_blocks(numbers + 1, largest=len(records)))
        pairs = pairs if is_new is None else pairs.where(is_new[pairs.rows] | is_new[pairs.others])
        return (
            pair_table(records, Hits(*own, _scores(corpus, own)), wanted.show).hstack(
                judged(linker, own, wanted.why, True)
            )
            for own in pairs.batches()
        )
    keeper = first_in(preference(records, form.keep or "first"), [numbers])
    scores, dropped = np.ones(len(records)), np.flatnonzero(keeper != np.arange(len(records)))
    scores[dropped] = _scores(corpus, Pairs(dropped, keeper[dropped]))
    return iter(
        [group_table(records, Groups(keeper, scores), wanted.show, lambda hits: _of_members(linker, hits, wanted.why))]
    )


def _scores(corpus: Corpus, pairs: Pairs) -> Array:
    return pair_scores(corpus.vectors.rows, *pairs, corpus.settings.threads)


def _of_members(linker: Linker, hits: Hits, why: bool) -> list[pl.Series]:
    """Each member is judged beside the row that is kept, which is surely itself."""
    probability, *reasons = judged(linker, Pairs(hits.rows, hits.others), why, True)
    is_kept = pl.Series(hits.rows == hits.others)
    return [probability.set(is_kept, 1.0), *(own.clear(len(own)).zip_with(is_kept, own) for own in reasons)]
