"""A sample of one column, from which its kind and role are told."""

from collections.abc import Collection
from functools import cached_property

import polars as pl

from likewise.values.columns import name_words
from likewise.values.frames import as_text
from likewise.values.markup import without_html
from likewise.values.tags import tag_lists

SAMPLE_ROWS = 3000
_LONGEST_CELL = 2000  # characters. More tell nothing about a kind.
_NO_VALUE = r"(?i)^(?:|#?n/?a|nan|none|null|unknown|tbd|[-?.]+)$"


def filled_cells(column: pl.Series) -> pl.Series:
    """The cells as text without HTML, with null for those that hold no value."""
    cells = column.list.join(", ") if column.dtype == pl.List(pl.String) else as_text(column)
    cells = without_html(cells).str.strip_chars()
    return cells.set(cells.str.contains(_NO_VALUE).fill_null(False), None)


def mean_words(cells: pl.Series) -> float:
    """How many words a cell has. Scripts with no spaces have about one for every two characters."""
    words = cells.drop_nulls().str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|[^\s\p{Han}]+")
    return float(words.to_numpy().mean()) if len(words) else 0.0


def is_constant(cells: pl.Series) -> bool:
    """Whether most rows have one value, and none has another. Two such rows may still be a pair."""
    return cells.count() > max(2, len(cells) / 2) and cells.drop_nulls().n_unique() == 1


def holds_remarks(column: pl.Series) -> bool:
    """Whether a column is mostly empty or always the same, so that it cannot be what the items are."""
    cells = as_text(column).str.strip_chars().replace("", None)
    return 2 * cells.count() < len(cells) or is_constant(cells)


class Profile:
    """`cells` are the sample's filled cells, in lower case."""

    def __init__(self, column: pl.Series) -> None:
        self.column, self.name = column.gather_every(len(column) // SAMPLE_ROWS + 1), column.name
        head = self.column.str.head(_LONGEST_CELL) if column.dtype == pl.String else self.column
        self.cells = filled_cells(head).drop_nulls().str.to_lowercase()

    def is_named(self, words: Collection[str]) -> bool:
        """Whether the column's name has one of these words."""
        return any(word in words for word in name_words(self.name))

    def share(self, pattern: str) -> float:
        """The share of the cells that match a regular expression."""
        return float(self.cells.str.contains(pattern).sum()) / max(len(self.cells), 1)

    @cached_property
    def words(self) -> float:
        """The mean number of words in a cell."""
        return mean_words(self.cells)

    @cached_property
    def distinct_share(self) -> float:
        """1 if no two cells are the same."""
        return self.cells.n_unique() / max(len(self.cells), 1)

    @cached_property
    def is_flag(self) -> bool:
        """Whether the cells repeat one or two values, such as yes and no."""
        return self.cells.n_unique() <= 2 < len(self.cells)

    @cached_property
    def parts(self) -> pl.Series:
        """The entries of all cells, if they are read as lists of tags."""
        return tag_lists(self.column).explode().drop_nulls()

    @cached_property
    def is_listed(self) -> bool:
        """Whether the cells are plainly lists."""
        return self.column.dtype.is_nested() or self.share(r"\||^\[.*\]$") > 0.3
