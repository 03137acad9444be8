"""`--unique` with no `--min-score`: choose the rows to drop. A guess never deletes.

A row is dropped for another on a person's yes, if it is a copy, or if the model is sure of the pair and no cell
contradicts it.
"""

from collections import defaultdict

import numpy as np
import polars as pl
from scipy.special import expit

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.linkage.duplicates.agreement import is_folder_of_ids
from likewise.linkage.duplicates.by_score import Form, kept_rows
from likewise.linkage.duplicates.contradictions import Cells, Column
from likewise.linkage.duplicates.groups import Groups, preference
from likewise.linkage.model.blocking import within_blocks
from likewise.linkage.model.clustering import components
from likewise.linkage.model.copies import first_in, partial_copies
from likewise.linkage.model.evidence import SURE, Pairs
from likewise.linkage.model.linker import LARGEST_COMPLETED, MOST_COMPLETED, Linker
from likewise.notices import counted, log
from likewise.options import ENDS
from likewise.pairs.restrictions import Allowed, Restrictions
from likewise.parallel import in_order
from likewise.records.records import Records
from likewise.schema.table import IGNORE, Schema
from likewise.settings import Settings
from likewise.text.ignoring import without_matches
from likewise.values.columns import find_column
from likewise.values.frames import as_text


def unique_rows(
    corpus: Corpus, linker: Linker | None, form: Form, restrictions: Restrictions, is_new: Array | None
) -> pl.DataFrame:
    """The rows that are kept, or their mask. Prose has no `linker`, so only its copies are dropped."""
    records, everyone = corpus.records, np.arange(len(corpus))
    columns, allowed = _columns(corpus, is_new), Allowed(restrictions, records)
    codes = np.array([column.codes for column in columns])
    order = preference(records, form.keep) if form.keep else np.argsort(-(codes > 0).sum(axis=0), kind="stable")
    order = order if is_new is None else order[np.argsort(is_new[order], kind="stable")]
    yes, no = (linker.yes, linker.no) if linker else [Pairs(order[:0], order[:0])] * 2

    # A row's twin is the first row with the same values. Rows with no values are told apart by their ids.
    twin = first_in(order, codes)
    twin = np.where(allowed(everyone, twin) & (codes.any(axis=0) | (not records.roles.id)), twin, everyone)
    things = components(Pairs.joined(yes, Pairs(everyone, twin)), len(twin))
    for side in no.where(things[no.rows] == things[no.others]):
        twin[np.isin(twin, twin[side])] = everyone[np.isin(twin, twin[side])]
    yes, no = (Pairs.of(twin[own.rows], twin[own.others]) for own in (yes, no))

    # An option that names a column says that the rows of one thing may differ there.
    named = [*restrictions.columns, *([form.keep] if form.keep and form.keep not in ENDS else [])]
    exempt = {records.column(name).name for name in named}
    cells = Cells([column for column in columns if column.name not in exempt] or columns)
    likely = linker.groups if linker else everyone
    pairs, chances = _candidates(codes, np.flatnonzero(twin == everyone), likely, linker)
    # A debit and a credit fill different cells, and dropping either would lose a value.
    own, other = codes[:, pairs.rows] > 0, codes[:, pairs.others] > 0
    chances[(own > other).any(axis=0) & (other > own).any(axis=0)] = 0
    agree = allowed(*pairs) & ~cells.contradict(pairs)

    keeper, score = (own[twin] for own in _keepers(order, pairs.where(agree), chances[agree], cells, yes, no))
    if is_new is not None:  # only a new row is dropped, and only for a row of the source
        keeper = np.where(is_new & ~is_new[keeper], keeper, everyone)
    groups = Groups(keeper, score)
    kept = kept_rows(records, groups, form, is_new)
    if linker:
        _announce_kept(cells, first_in(order, [likely]), groups.kept, is_new)
    else:
        log.warning("Only copies of a text are dropped. To drop near copies too, give `--min-score 0.9`.")
    return kept


def _columns(corpus: Corpus, is_new: Array | None) -> list[Column]:
    """The columns that can tell two rows apart. With new rows, those are the ones that both files fill."""
    records, settings = corpus.records, corpus.settings
    columns = [records.column(name) for name in records.frame.columns]
    schema = Schema(records.frame, settings)
    exempt = {*_exempt_ids(records, schema, settings), *(name for name, kind in schema.given.items() if kind == IGNORE)}
    columns = [own for own in columns if own.name not in exempt and not is_folder_of_ids(own, records)]
    if is_new is not None:
        columns = [own for own in columns if own.filter(is_new).count() and own.filter(~is_new).count()]

    def read(cells: pl.Series) -> Column:
        if settings.ignore:
            cells = without_matches(as_text(cells).fill_null(""), settings.ignore).alias(cells.name)
        return Column(cells, schema.rough_kind(cells.name) == "code")

    return list(in_order(read, columns, settings.threads)) or [Column(records.ids, True)]


def _exempt_ids(records: Records, schema: Schema, settings: Settings) -> list[str]:
    """The id, unless it was guessed and may be what tells the rows apart, as an invoice number or a SKU does."""
    if settings.id not in (None, "none"):
        return [records.roles.id] if records.roles.id else []
    others = [name for name in records.frame.columns if name != records.roles.id]
    if all(schema.rough_kind(name) in ("category", "amount") for name in others):  # such as the answers to a survey
        return []
    named = find_column("id", records.frame.columns)
    return [name for name in [named or records.roles.id] if name and (named or schema.entity == "person")]


def _candidates(codes: Array, rows: Array, likely: Array, linker: Linker | None) -> tuple[Pairs, Array]:
    """The pairs of these distinct rows that may be one thing, and the probability of each."""
    copies = Pairs(*(rows[side] for side in partial_copies(codes[:, rows])))
    grouped = Pairs(*(rows[side] for side in within_blocks(likely[rows] + 1, LARGEST_COMPLETED, MOST_COMPLETED)))
    pairs = Pairs.joined(copies, grouped)
    chances = expit(linker.evidence(pairs).total) if linker else np.zeros(len(pairs.rows))
    return pairs, np.where(np.isin(pairs.keys(), copies.keys()), np.maximum(chances, SURE), chances)


def _keepers(order: Array, agreeing: Pairs, chances: Array, cells: Cells, yes: Pairs, no: Pairs) -> Groups:
    """In order of preference, a row goes to the likeliest kept row that it agrees with, if that pair is sure."""
    rank = np.argsort(order)
    drops = Pairs(*np.where(rank[agreeing.rows] > rank[agreeing.others], agreeing, agreeing[::-1]))
    sure = np.flatnonzero(chances >= SURE)
    sure = sure[~_has_rival(drops.where(sure), agreeing, cells)]
    sure = sure[np.lexsort((rank[drops.others[sure]], -chances[sure], rank[drops.rows[sure]]))]

    confirmed = first_in(order, [components(yes, len(order))])
    keeper, score = np.arange(len(order)), np.ones(len(order))
    refused = defaultdict[int, set[int]](set)
    for row, other in confirmed[np.transpose(no)].tolist():
        refused[row].add(other)
        refused[other].add(row)
    for row, first, chance in zip(
        drops.rows[sure].tolist(), confirmed[drops.others[sure]].tolist(), chances[sure], strict=True
    ):
        is_free = keeper[row] == confirmed[row] == row and keeper[first] == first
        if is_free and all(keeper[other] != first for other in refused.get(row, ())):
            keeper[row], score[row] = first, chance
    return Groups(keeper[confirmed], np.where(confirmed == np.arange(len(order)), score, 1))


def _has_rival(drops: Pairs, agreeing: Pairs, cells: Cells) -> Array:
    """Whether the row to keep may be someone else: "M. Rossi" agrees with Mario and with Maria, so both must stay."""
    adds = np.zeros(len(drops.rows), bool)  # a row that holds nothing more than the other is never a loss
    for codes in (column.codes for column in cells.columns):
        adds |= (codes[drops.rows] > 0) & (codes[drops.rows] != codes[drops.others])
    asked = pl.DataFrame({"at": np.flatnonzero(adds), "kept": drops.others[adds]})
    partners = pl.DataFrame({"kept": np.concatenate(agreeing), "rival": np.concatenate(agreeing[::-1])})
    at, rivals = asked.join(partners, "kept")["at", "rival"].to_numpy().T
    return np.isin(np.arange(len(adds)), at[cells.contradict(Pairs(drops.rows[at], rivals))])


def _announce_kept(cells: Cells, firsts: Array, kept: Array, is_new: Array | None) -> None:
    """Count the likely duplicates that stay, by the columns in which they contradict the first row of their group."""
    stays = kept & (firsts != np.arange(len(firsts)))
    rows = np.flatnonzero(stays if is_new is None else stays & is_new & ~is_new[firsts])
    if not len(rows):
        return
    found = cells.contradictions(Pairs(rows, firsts[rows]))
    counts = sorted(zip(cells.columns, found.sum(axis=1), strict=True), key=lambda each: -each[1])
    causes = [f"\n  {count:,} with another {column.name}" for column, count in counts if count]
    if unsure := int((~found.any(axis=0)).sum()):
        causes.append(f"\n  {unsure:,} where the match is not sure, or each row has a value that the other lacks")
    log.warning(
        "Kept %s:%s\n`--groups=True` lists them. To drop them too, answer yes in a file from `--review`, and give it "
        "as `--decisions`. If a column does not matter, give it "
        "as `--id`, or as `--kind COL:ignore`.",
        counted(len(rows), "likely duplicate"),
        "".join(causes),
    )
