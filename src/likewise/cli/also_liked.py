from typing import Annotated

import likewise
from likewise import options as o
from likewise.cli.command import Given, argument, takes


@takes(o.AlsoLiked, o.Writing)
def also_liked(
    given: Given,
    index: Annotated[str, argument("INDEX", "A saved index that has learned ratings.")],
    items: Annotated[list[str], argument("ITEM...", "The ids or titles of the liked items.")],
) -> None:
    """Find what the people who liked some items also liked. Run `likewise index learn` first."""
    given.output(index).write(likewise.open(index).also_liked(items, **given.of(o.AlsoLiked)))
