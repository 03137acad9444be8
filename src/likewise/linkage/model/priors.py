"""What cannot be estimated from the user's table. `benchmarks/fit_priors.py` fits it, and writes `priors.json`."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Priors:
    """docs/reference/records.md explains each entry."""

    kinds: dict[str, float]  # how much a column of each kind counts in the distance of two things
    differences: dict[str, float]  # what each sort of difference adds to that distance
    context: dict[str, float]  # what stretches or shrinks it
    mixture: dict[str, float]  # how the distances of matches and of other pairs are usually spread
    matches: dict[str, list[float]]  # by the role of a column of people or events: how often a match is at each level
    strangers: dict[str, list[float]]  # the same for two random rows


@cache
def priors() -> Priors:
    """The table that comes with likewise."""
    return Priors(**json.loads(files(__package__).joinpath("priors.json").read_text("utf-8")))
