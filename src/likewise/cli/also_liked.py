from typing import Annotated

import likewise
from likewise import options as o
from likewise.cli.command import Given, argument, takes
from likewise.errors import flag


@takes(o.AlsoLikedFromLog, o.Writing)
def also_liked(
    given: Given,
    source: Annotated[str, argument("SOURCE", "A log, or a saved index that has learned ratings.")],
    items: Annotated[list[str], argument("ITEM...", "The ids or titles of the liked items.")],
) -> None:
    """Find what the people who liked some items also liked."""
    from likewise.backends.opening import is_saved

    output = given.output(source)
    if not is_saved(source):
        output.write(likewise.also_liked(source, items, **given.of(o.AlsoLikedFromLog)))
    elif unused := given.of(o.AlsoLikedFromLog).keys() - given.of(o.AlsoLiked).keys():
        raise likewise.LikewiseError(f"`{flag(min(unused))}` has no effect on an index. It is for a log.")
    else:
        output.write(likewise.open(source).also_liked(items, **given.of(o.AlsoLiked)))
