"""Personal names: whole, in parts, or several in a cell."""

import re
from functools import cache, cached_property
from importlib import import_module
from pkgutil import iter_modules

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.schema.kinds.base import Comparison, Spellings
from likewise.schema.kinds.name import Name
from likewise.schema.legal_forms import without_legal_forms
from likewise.schema.name_keys import plain_names
from likewise.schema.profile import SAMPLE_ROWS, Profile, mean_words
from likewise.text.counts import numbered
from likewise.text.words import simplified
from likewise.values.columns import column_key
from likewise.values.frames import as_text

NAME_PARTS = r"(first|given|fore|middle|last|family|sur)name"
# The shares of a column's names that must be known. Family names vary far more.
_KNOWN_FIRST, _KNOWN_FAMILY = 0.45, 0.25
_LONGEST = 4.5  # words
_TITLE, _SUFFIX = r"^(?:(mrs|mr|ms|miss|mme|herr|frau)|dr|prof|sir) ", r" (?:(jr|sr|ii|iii|iv)|phd|md)$"
_ENDS_IN_A_WORD = r"^\p{Lu}\p{Ll}.* \p{Ll}+$"  # as "Taylor shirt black" does
_NICKNAME, _INITIAL = 0.8, 0.5  # how alike a name and its short form are


@cache
def known_names() -> tuple[pl.Series, pl.Series]:
    """First names and family names of about 80 locales, from Faker's lists, in lower case and without accents."""
    from faker.providers import person

    lists = [
        (name, names)
        for locale in iter_modules(person.__path__)
        for name, names in vars(import_module(f"{person.__name__}.{locale.name}").Provider).items()
        if "name" in name and isinstance(names, tuple | list | dict | set)
    ]
    first, family = (
        pl.Series(list({name for title, names in lists if part in title for name in names if isinstance(name, str)}))
        for part in ("first_", "last_")
    )
    return _bare(first), _bare(family)


def nickname_places(words: pl.Series) -> tuple[Array, Array]:
    """The places in `words` of each English first name and its nickname. Place 0 stands for any other word."""
    from nicknames import name_triplets

    listed = pl.DataFrame([(each.name1, each.name2) for each in name_triplets()], orient="row")
    name, short = (
        own.replace_strict(words, range(len(words)), default=0).to_numpy().astype(np.int64) for own in listed
    )
    return name, short


def _bare(names: pl.Series) -> pl.Series:
    return (
        names.str.to_lowercase().str.normalize("NFKD").str.replace_all(r"(\p{Latin})\p{Mn}+", "$1").str.normalize("NFC")
    )


def holds_single_words(names: pl.Series) -> bool:
    """Whether a column of people has one part of each name."""
    return mean_words(names.head(SAMPLE_ROWS)) < 1.5


def first_and_last_words(names: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The given name, with any suffix such as Jr, and the family name. A single word is a family name."""
    words = (
        names.str.replace(_TITLE, "")
        .str.replace(_SUFFIX, "")
        .str.replace(r"^(\p{Han})(\p{Han}+)$", "$2 $1")
        .str.split(" ")
    )
    given = words.list.first().set(words.list.len().fill_null(0) < 2, None)
    suffix = (" " + names.str.extract(_SUFFIX)).fill_null("")
    return given + suffix, words.list.last()


def holds_family_names(profile: Profile) -> bool:
    """Whether a column has many known family names, and little else."""
    known = _bare(profile.cells).is_in(pl.concat(known_names()).implode())
    return bool(profile.words < 2 and known.sum() > _KNOWN_FAMILY * len(known))


class Person(Name):
    """A single name is compared by its first and last word. Another real name is a conflict, as are Jr and Sr."""

    name = "person"
    hints = frozenset({"surname", "forename", "author", "authors", "director", "cast"})

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        if not len(profile.cells) or profile.share(r"\d") > 0.3:
            return False
        if profile.is_named(cls.hints) or re.search(f"{NAME_PARTS}$", column_key(profile.name)):
            return True
        if 2 * as_text(profile.column).str.contains(_ENDS_IN_A_WORD).sum() > len(profile.cells):
            return False
        cells = profile.parts if profile.words > _LONGEST or profile.is_listed else profile.cells
        names = _bare(cells).str.split(" and ").explode().str.replace(_TITLE, "").drop_nulls().unique()
        if not len(names) or mean_words(names) > _LONGEST or len(names) < min(len(cells) / 2, len(cells) ** 0.5):
            return False
        plain = plain_names(names)
        if 5 * (without_legal_forms(plain) != plain).sum() > len(names):
            return False
        first, family = (own.implode() for own in known_names())
        words = names.str.extract_all(r"[\p{L}\p{M}]{2,}|\p{Han}")
        start, end = words.list.first(), words.list.last()
        is_spaced = start.is_in(first) | (start.is_in(family) & (end.is_in(first) | names.str.contains(r"\b\w\.")))
        is_unspaced = names.str.contains(r"^[\p{Han}\p{Hangul} ]{2,5}$")
        is_unspaced &= names.str.head(1).is_in(family) | names.str.head(2).is_in(family)
        return bool((is_spaced | is_unspaced).sum() > _KNOWN_FIRST * len(names))

    @classmethod
    def parse(cls, cells: pl.Series) -> pl.Series:
        """ "Smith, John" becomes "john smith"."""
        turned = cells.str.replace(r"^([^,]+), *([^,]+)$", "$2 $1")
        return plain_names(simplified(turned.zip_with(~cells.str.contains(r"(?i), *[js]r\.?$"), cells)))

    def compare(self, first: Array, second: Array) -> Comparison:
        if mean_words(self.distinct.head(2000)) > _LONGEST:  # several people in a cell
            return super().compare(first, second)
        (starts, ends, titles, suffixes), is_single = self._parts, self._parts[0] == self._parts[1]
        straight, crossed = (np.zeros((2, 2, len(first))) for _ in range(2))  # by part: similarity and conflict
        straight[0] = self._compare_words(starts[first], starts[second])
        straight[1], long = straight[0], np.flatnonzero(~(is_single[first] & is_single[second]))
        own, other = first[long], second[long]
        straight[1][:, long] = self._compare_words(ends[own], ends[other])
        crossed[0][:, long] = self._compare_words(starts[own], ends[other])
        crossed[1][:, long] = self._compare_words(ends[own], starts[other])
        parts = np.where(crossed[:, 0].sum(axis=0) > straight[:, 0].sum(axis=0), crossed, straight)
        is_part = is_single[first] != is_single[second]
        close = parts[:, 0].mean(axis=0)
        conflict = np.where(is_part, parts[:, 1].min(axis=0), parts[:, 1].max(axis=0))
        for marks in (titles, suffixes):
            conflict = np.maximum(conflict, (marks[first] != marks[second]) & (marks[first] > 0) & (marks[second] > 0))
        return Comparison(close, np.where(is_part, parts[:, 0].max(axis=0), close), conflict)

    @cached_property
    def _words(self) -> tuple[pl.Series, Array]:
        bare = (
            self.distinct.str.replace(_TITLE, "").str.replace(_SUFFIX, "").str.replace(r"^(\p{Han})(\p{Han})", "$1 $2")
        )
        words = bare.str.split(" ")
        marks = (
            self.distinct.str.extract(_TITLE).str.replace(r"^m(?:rs|iss)$", "ms"),
            self.distinct.str.extract(_SUFFIX),
        )
        return numbered(pl.concat([words.list.first(), words.list.last(), *marks]).fill_null(""))

    @property
    def _parts(self) -> Array:
        """For each value, the numbers of its first word, last word, title and suffix. 0 stands for none."""
        return self._words[1].reshape(4, -1)

    def _compare_words(self, first: Array, second: Array) -> tuple[Array, Array]:
        """The similarity of words, and their conflict: they are unlike, or both are real names."""
        spellings, is_real, initials, nicknames = self._word_facts
        keys, places = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)
        first, second = keys >> 32, keys & 0xFFFFFFFF
        edits, lengths = spellings.edits(first, second), spellings.lengths[[first, second]]
        spelled = np.maximum(1 - 1.5 * edits / np.maximum(lengths.max(axis=0), 1), 0)
        is_start = (initials[first] == initials[second]) & (edits == np.ptp(lengths, axis=0))
        short = np.maximum(_NICKNAME * np.isin(keys, nicknames), _INITIAL * (is_start & (lengths.min(axis=0) <= 3)))
        are_two = (spelled < _INITIAL) | (is_real[first] & is_real[second] & (first != second))
        return np.maximum(spelled, short)[places], (are_two & (short == 0))[places]

    @cached_property
    def _word_facts(self) -> tuple[Spellings, Array, Array, Array]:
        """The words' spellings, which of them are real names, their initials, and the pairs of English nicknames."""
        words = self._words[0]
        name, short = nickname_places(words)
        is_real = words.is_in(pl.concat(known_names()).implode()).to_numpy()
        initials = words.str.head(1).rank("dense").to_numpy()
        return (
            Spellings(words, self.threads),
            is_real,
            initials,
            np.concatenate([name << 32 | short, short << 32 | name]),
        )
