"""The options of `likewise serve` that decide what is offered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Offers:
    """Each is the option of that name, unless a comment says otherwise."""

    show: tuple[str, ...] = ()
    decisions: Path | None = None
    match: str | None = None
    pictures: str | None = None
    command: str = ""  # for a shell: how to use the file of answers, or how to start the service with one
    reading: Mapping[str, Any] = field(default_factory=dict)  # encoding, delimiter and sheet; each may be LEFT=RIGHT
