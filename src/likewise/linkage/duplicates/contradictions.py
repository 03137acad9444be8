"""Tell whether two rows contradict each other. This reads their cells, and trusts no model.

Two cells agree if one is empty, if they parse to the same value, or if they hold the same words but for case, order,
abbreviation or a typing error. Any other difference is a contradiction.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import polars as pl
import regex
from rapidfuzz.distance import OSA

from likewise.arrays import Array
from likewise.linkage.model.evidence import Pairs
from likewise.schema.kinds.address import STREET_WORDS
from likewise.schema.legal_forms import without_legal_forms
from likewise.text.dictionaries import words_in_use
from likewise.text.words import unaccented
from likewise.values.canonical import EITHER, LOCATOR, canonical, folded, without_punctuation

_WORD = regex.compile(r"[\p{L}\p{M}]+|\S+?(?=[\p{L} ]|$)")
_VOWELS = str.maketrans("eiouy", "aaaaa")
_OTHER_MARK = regex.compile(r"[^\w\s.,']")
_LONGEST_MARK = 3  # letters: Jr, III, or a title such as Mrs
_SHORTEST_MISTYPED = 5  # letters. Shorter words are too often one letter from another word.

# Two spellings that are one word if just one of them is a real word.
Slip = tuple[str, str]


class Column:
    """One column's cells. Those that parse to the same value have the same code, and empty ones have 0."""

    def __init__(self, column: pl.Series, are_codes: bool) -> None:
        self.name, self._cells = column.name, folded(column)
        self._values = canonical(self._cells, are_codes)
        # Where a few rows have a mark such as Jr, having none is a value too.
        if 0 < 2 * self._cells.count() < len(column) and (self._cells.str.len_chars() <= _LONGEST_MARK).all():
            self._values = self._values.fill_null("")
        self.codes = self._values.rank("dense").fill_null(0).to_numpy().astype(np.int64)
        self.wordy_cells = int(self._cells.str.contains(r"^\D*$").sum())
        self.has_accents = self._cells.str.contains(r"[\p{Latin}--\p{ASCII}]").fill_null(False).to_numpy()

    def differ(self, pairs: Pairs) -> Array:
        """Which pairs have two cells that do not parse to the same value."""
        own, other = self.codes[pairs.rows], self.codes[pairs.others]
        return np.asarray((own != other) & (own > 0) & (other > 0))

    def slips(self, pairs: Pairs, ignores_accents: Array) -> dict[int, list[Slip]]:
        """Of pairs that `differ`, the positions of those that agree all the same, with the typing errors that takes."""
        values = [self._values.gather(side) for side in pairs]
        found: dict[int, list[Slip]] = {
            at: []
            for at in (values[0].str.contains(EITHER) != values[1].str.contains(EITHER)).arg_true()
            if set(values[0][at].split(EITHER)) & set(values[1][at].split(EITHER))
        }
        cells = [self._cells.gather(side) for side in pairs]
        are_words = [own.str.contains(r"\p{L}") & ~own.str.contains(LOCATOR) for own in cells]
        same_numbers = cells[0].str.extract_all(r"\d+") == cells[1].str.extract_all(r"\d+")
        asked = (are_words[0] & are_words[1] & same_numbers).arg_true()
        plain = np.flatnonzero(ignores_accents[asked])
        sides = [_without_accents(own.gather(asked), plain) for own in cells]
        distinct = pl.concat(sides).unique()
        names = dict(zip(distinct, _names(distinct), strict=True))
        compared = cache(lambda own, other: names[own].slips(names[other]))
        for at, own, other in zip(asked, *sides, strict=True):
            if (slips := compared(own, other)) is not None:
                found[at] = slips
        return found

    @cached_property
    def word_counts(self) -> Counter[str]:
        """How often each word occurs."""
        counts = self._cells.str.extract_all(r"[\p{L}\p{M}]+").explode().alias("word").value_counts()
        return Counter(dict(counts.iter_rows()))


class Cells:
    """The columns of a table that can tell two rows apart."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns

    def contradict(self, pairs: Pairs) -> Array:
        """Which pairs of rows have cells that contradict each other."""
        return np.asarray(self.contradictions(pairs, only_first=True).any(axis=0))

    def contradictions(self, pairs: Pairs, only_first: bool = False) -> Array:
        """For each column and pair, whether the two cells contradict each other."""
        # Dũng and Dung are two names, unless one row was typed with no accents at all.
        accented = np.any([column.has_accents for column in self.columns], axis=0)
        ignores_accents = accented[pairs.rows] != accented[pairs.others]
        found, is_open = np.zeros((len(self.columns), len(pairs.rows)), bool), np.ones(len(pairs.rows), bool)
        doubtful = []
        # Columns with no words are the quickest to compare.
        for place, column in sorted(enumerate(self.columns), key=lambda each: each[1].wordy_cells):
            differ = np.flatnonzero(column.differ(pairs) & is_open)
            agreeing = column.slips(pairs.where(differ), ignores_accents[differ])
            found[place, np.delete(differ, list(agreeing))] = True
            is_open &= ~(found[place] & only_first)
            doubtful += [(place, differ[at], slips) for at, slips in agreeing.items() if slips]
        doubtful = [each for each in doubtful if is_open[each[1]]]
        known = words_in_use(word for _, _, slips in doubtful for slip in slips for word in slip)
        for place, at, slips in doubtful:
            counts = self.columns[place].word_counts
            # A word that the column has twice is real too. If neither word is real, they may be two rare names.
            found[place, at] = any(sum(word in known or counts[word] > 1 for word in slip) != 1 for slip in slips)
        return found


class _Name:
    """The words of a cell, without a company's legal form."""

    def __init__(self, cell: str, words: str, without_form: str) -> None:
        self._cell, self._form = cell, words[len(without_form) :].replace(" ", "")
        self._joined = without_form.replace(" ", "")
        # "Petrov, Anna" is "Anna Petrov", but "Leeds to York" is not "York to Leeds", and "A - B" is not "B - A".
        self._may_turn = not _OTHER_MARK.search(cell)
        self._words = _WORD.findall(without_form)

    def slips(self, other: "_Name") -> list[Slip] | None:
        """The typing errors that would make these the same words. None if that is not enough."""
        if not _are_one_form(self._form, other._form):
            return None
        if self._joined == other._joined:
            return []
        if len(self._words) != len(other._words):
            return None
        for turn in range(len(self._words) if self._may_turn and other._may_turn else 1):
            turned = other._words[turn:] + other._words[:turn]
            if turned and turned[0][0] != self._words[0][0]:
                continue
            unlike = [
                (own, theirs)
                for own, theirs in zip(self._words, turned, strict=True)
                if STREET_WORDS.get(own, own) != STREET_WORDS.get(theirs, theirs)
                and not (self._abbreviates(own, theirs, other) or other._abbreviates(theirs, own, self))
            ]
            if all(_may_be_slip(*slip) for slip in unlike):
                return unlike
        return None

    def _abbreviates(self, word: str, whole: str, other: "_Name") -> bool:
        """Whether a word is the start of the other's word, and is a first initial or has a full stop."""
        if not (
            whole.startswith(word)
            and len(whole) > max(len(word) + 1, _LONGEST_MARK)
            and whole.isalpha()
            and word != word.upper()
        ):
            return False
        if len(word) == 1 and word == self._words[0] and len(self._words) > 1:
            return True
        ends_sentence = word == self._words[-1] and other._cell.endswith(".")
        return not ends_sentence and bool(regex.search(rf"\b{word}\.", self._cell))


def _without_accents(cells: pl.Series, positions: Array) -> pl.Series:
    return cells.clone().scatter(positions, pl.Series(map(unaccented, cells.gather(positions)), dtype=pl.String))


def _names(cells: pl.Series) -> list[_Name]:
    words = without_punctuation(cells.str.replace_all("&", " and ", literal=True))
    words = words.str.replace_all(" +", " ").str.strip_chars()
    return [_Name(*each) for each in zip(cells, words, without_legal_forms(words), strict=True)]


def _are_one_form(first: str, second: str) -> bool:
    """Whether one legal form is missing, or abbreviates the other: Ltd and Limited, but not SA and SARL."""
    short, long = sorted((first, second), key=len)
    return short in ("", long) or (
        len(long) > len(short) + 2 and bool(regex.match(".*".join(map(regex.escape, short)), long))
    )


def _may_be_slip(first: str, second: str) -> bool:
    """Whether two words are one edit apart. Another vowel, or another first or last letter, makes another name."""
    same_ends = first[0] == second[0] and (first[-1] == second[-1] or first[-2:] == second[:-3:-1])
    is_long = min(len(first), len(second)) >= _SHORTEST_MISTYPED
    other_vowel = first.translate(_VOWELS) == second.translate(_VOWELS) and sorted(first) != sorted(second)
    return (
        is_long
        and same_ends
        and not other_vowel
        and (first + second).isalpha()
        and OSA.distance(first, second, score_cutoff=1) == 1
    )
