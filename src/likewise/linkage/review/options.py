"""The options with which a person takes part in a decision."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Answering:
    """A person's part in a decision."""

    review: int | None = None
    decisions: Any = None
    one_to_one: bool = False

    def __bool__(self) -> bool:
        return self.review is not None or self.decisions is not None
