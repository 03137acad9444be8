from typing import Annotated

from likewise import options as o
from likewise.cli.command import Given, argument, takes
from likewise.keywords import checked, declared


@takes(o.Match, o.Writing)
def match(
    given: Given,
    left: Annotated[str, argument("LEFT", "The rows to find matches for.")],
    right: Annotated[str, argument("RIGHT", "The rows to choose from.")],
) -> None:
    """Find the matching row of RIGHT for each row of LEFT. Name a column that differs between them as LEFT=RIGHT."""
    from likewise.api.match import match_batches

    given.output(left, right).write(match_batches(left, right, checked(given.of(o.Match), declared(o.Match))))
