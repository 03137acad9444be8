"""The three tables of a merge: the merged rows, all the rows, and the values that conflicted."""

import numpy as np
import polars as pl

from likewise.linkage.merge.choice import Choice
from likewise.linkage.merge.entity_ids import entity_ids
from likewise.linkage.merge.previous import ROWS_SHEET, Matcher, Previous, answers_column
from likewise.linkage.merge.stack import Stack
from likewise.linkage.model.copies import first_alike
from likewise.linkage.model.linker import Linker
from likewise.linkage.review.decisions import Decisions
from likewise.notices import counted, log
from likewise.settings import Settings

MERGED_SHEET, CONFLICTS_SHEET = "Merged", "Conflicts"


def merge_tables(
    stack: Stack,
    linker: Linker,
    decisions: Decisions,
    rules: dict[str, str],
    previous: Previous | None,
    match: Matcher,
    settings: Settings,
) -> dict[str, pl.DataFrame]:
    """Each table under the name of its sheet."""
    groups, chances = linker.sure_groups
    entities = np.unique(first_alike([groups]), return_inverse=True)[1]
    choice = Choice(stack, entities, rules, settings)
    if choice.date_of_change:
        log.warning("By default the newest value stands, by the column %s.", choice.date_of_change)
    votes, taken = (previous.votes(entities, match), {*previous.entities}) if previous else (None, set())
    named = entity_ids(stack, entities, votes, taken)
    names, change = named["entity"], named.drop("entity").get_columns()
    if previous:
        _announce_changes(named, previous.entities)
    origins = [names.gather(entities), stack.ids.alias("id"), *([stack.sources] if len(stack.names) > 1 else [])]
    rows = [
        *origins,
        *stack.frame,
        pl.Series("probability", chances.round(9)),
        *(own.gather(entities) for own in change),
    ]
    if len(decisions.rows):
        rows.append(answers_column(stack, decisions))
    conflicts = choice.conflicts()
    return {
        MERGED_SHEET: pl.DataFrame([names, *choice.merged(), pl.Series("rows", np.bincount(entities)), *change]),
        ROWS_SHEET: pl.DataFrame(rows),
        CONFLICTS_SHEET: pl.DataFrame(origins)[conflicts["row"]].hstack(conflicts.drop("row")),
    }


def _announce_changes(named: pl.DataFrame, earlier: pl.Series) -> None:
    changes = named["change"].fill_null("")
    counts = [changes.str.contains(pattern).sum() for pattern in ("^new$", "joined", "split from")]
    retired = (~earlier.unique().is_in(named["entity"].implode())).sum()
    log.warning(
        "Since the previous run: %d new, %d joined, %d split off, and %s retired. The column change says which.",
        *counts,
        counted(int(retired), "id"),
    )


def announce_conflicts(conflicts: pl.DataFrame, advice: str) -> None:
    """Count the entities whose rows conflict, by column."""
    counts = (
        conflicts.group_by("column").agg(pl.col("entity").n_unique()).sort("entity", "column", descending=[True, False])
    )
    if len(counts):
        log.warning(
            "Values conflict in: %s. %s", ", ".join(f"{name} ({count:,})" for name, count in counts.iter_rows()), advice
        )
