"""What each attribute says about a person or an event, and at which level of likeness two rows are in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.linkage.model.attributes import Attribute
from likewise.linkage.model.evidence import Pairs, Problem
from likewise.parallel import in_order
from likewise.schema.kinds import KINDS
from likewise.schema.kinds.base import Kind
from likewise.schema.kinds.date import are_births
from likewise.schema.kinds.person import Person, first_and_last_words, holds_single_words
from likewise.schema.profile import Profile

# Two different values are at a level by their similarity, in steps of a sixth, and by whether they conflict.
# Days and amounts have twelve steps instead, since any two of them conflict.
STEPS = 6
SAME, MISSING = 2 * STEPS, 2 * STEPS + 1
_MEASURED = {"date": "when", "amount": "amount"}


class Trait(NamedTuple):
    """An attribute, or a part of one that holds a whole name.

    The roles for people are given, family, born, email, phone, address, place and other.
    Those for events are party, when and amount.
    """

    attribute: int
    role: str
    kind: str
    values: pl.Series


def traits_of(problem: Problem) -> list[Trait] | None:
    """None for things, for people with nothing but a name, and for events that lack a date or an amount."""
    if problem.entity == "event":
        traits = [
            Trait(at, _MEASURED.get(own.kind, "party"), own.kind, own.values)
            for at, own in enumerate(problem.attributes)
        ]
        return traits if {own.role for own in traits} >= {*_MEASURED.values()} else None
    return _of_people(problem.attributes) if problem.entity == "person" else None


def _of_people(attributes: Sequence[Attribute]) -> list[Trait] | None:
    """A full name beside its parts is left out, or it would count twice."""
    traits = [Trait(at, _role(own), own.kind, own.values) for at, own in enumerate(attributes)]
    names = [at for at, own in enumerate(attributes) if own.kind == "person"]
    parts = [at for at in names if holds_single_words(attributes[at].values)]
    if not names or len(names) == len(attributes):
        return None
    if len(parts) > 1 or parts == names:
        for at, role in zip(parts, ("given", "family"), strict=False):
            traits[at] = traits[at]._replace(role=role)
        return [own for own in traits if own.attribute in parts or own.attribute not in names]
    whole = next(at for at in names if at not in parts)
    given, family = first_and_last_words(attributes[whole].values)
    traits[whole : whole + 1] = Trait(whole, "given", "person", given), Trait(whole, "family", "person", family)
    return [own for own in traits if own.attribute not in parts]


def _role(attribute: Attribute) -> str:
    if attribute.kind in ("email", "phone", "address"):
        return attribute.kind
    profile = Profile(attribute.values)
    if attribute.kind == "date" and are_births(profile):
        return "born"
    is_postcode = attribute.kind == "code" and 2 * profile.cells.n_unique() < len(profile.cells)
    return "place" if is_postcode or attribute.kind in ("name", "category") else "other"


class Levels:
    """Compares rows in each trait. `columns` has each trait's values."""

    def __init__(self, traits: Sequence[Trait], threads: int | None) -> None:
        self._roles, self._threads = [own.role for own in traits], threads
        self.columns = list(in_order(lambda own: KINDS[own.kind](own.values, 1), traits, threads))
        self.names = [self._roles.index(role) for role in ("given", "family") if role in self._roles]
        # The given names of all rows, and then their family names.
        self.both_names = Person(pl.concat(traits[at].values for at in self.names), 1) if len(self.names) > 1 else None

    def __call__(self, pairs: Pairs) -> Array:
        """The level of each trait and pair."""

        def of_trait(at: int) -> Array:
            return _levels(self.columns[at], pairs, self._roles[at] in _MEASURED.values())

        levels = np.array(list(in_order(of_trait, range(len(self.columns)), self._threads)))
        if self.both_names:
            self._allow_swaps(self.both_names, pairs, levels)
        return levels

    def _allow_swaps(self, names: Kind, pairs: Pairs, levels: Array) -> None:
        """The two names may be in each other's column, if neither is the same and one of them is when swapped."""
        size, codes = len(names.codes) // 2, names.codes
        crossed = Pairs(pairs.rows, pairs.others + size), Pairs(pairs.rows + size, pairs.others)
        meets = np.any([(codes[own.rows] == codes[own.others]) & names.both(*own) for own in crossed], axis=0)
        swapped = np.flatnonzero(meets & (levels[self.names] != SAME).all(axis=0))
        levels[np.array(self.names)[:, None], swapped] = [_levels(names, own.where(swapped), False) for own in crossed]


def _levels(column: Kind, pairs: Pairs, is_measured: bool) -> Array:
    levels = np.where(column.both(*pairs), SAME, MISSING).astype(np.int8)
    differ = np.flatnonzero((levels == SAME) & (column.codes[pairs.rows] != column.codes[pairs.others]))
    close, partial, conflict = column.compare_rows(*pairs.where(differ))
    if is_measured:
        levels[differ] = np.minimum(close * SAME, SAME - 1)
    else:
        steps = np.minimum((close + partial) / 2 * STEPS, STEPS - 1)
        levels[differ] = steps + STEPS * ((2 * conflict < 1) & (steps >= 1))
    return levels
