"""E-mail addresses."""

from functools import cached_property

from likewise.arrays import Array
from likewise.schema.kinds.base import MOSTLY, Comparison, Kind, Spellings
from likewise.schema.profile import Profile

_SLIPS = 2  # addresses that differ in more are only alike because both are made of a name


class Email(Kind):
    """jlee1@, jlee2@ and alee1@ are three people, not typing errors."""

    name = "email"
    has_placeholders = True

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        return profile.share(r"^[^\s/]+@[^\s/]+$") > MOSTLY

    def compare(self, first: Array, second: Array) -> Comparison:
        """`partial` is for the parts before the @, which a person often keeps at another provider."""
        users, marks = self._users
        conflict = marks[first] != marks[second]
        partial = users.similarity(first, second) * ~conflict * (users.edits(first, second) <= _SLIPS)
        return Comparison(partial * self.spelling.similarity(first, second), partial, conflict)

    @cached_property
    def _users(self) -> tuple[Spellings, Array]:
        users = self.distinct.str.replace("@.*", "")
        return Spellings(users, self.threads), users.str.replace_all(r"^(.)|\D", "$1").rank("dense").to_numpy()
