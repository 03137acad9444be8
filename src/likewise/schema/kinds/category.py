"""A few values that many rows share, or lists of such: a genre, a status, a country."""

from likewise.schema.kinds.name import Name
from likewise.schema.profile import Profile, mean_words

LONGEST_TAG = 3.5  # words, on average
_MOST_DISTINCT, _MOST_OF_A_LIST = 0.1, 0.5  # as shares of the entries


class Category(Name):
    """Parsed and compared as names are."""

    name = "category"
    hints = frozenset({"tag", "tags", "labels", "genre", "genres", "keywords", "category", "categories"})

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        parts = profile.parts
        if not len(parts) or mean_words(parts) > LONGEST_TAG:
            return False
        is_list = len(parts) > 1.5 * len(profile.cells)
        repeats = parts.n_unique() <= max(
            (_MOST_OF_A_LIST if is_list else _MOST_DISTINCT) * len(parts), min(3, len(parts) / 3)
        )
        return repeats or profile.is_listed or profile.is_named(cls.hints)
