"""The options that let a person review pairs and give answers."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Answering:
    """The `review`, `decisions` and `one_to_one` options."""

    review: int | None = None
    decisions: Any = None
    one_to_one: bool = False

    def __bool__(self) -> bool:
        return self.review is not None or self.decisions is not None
