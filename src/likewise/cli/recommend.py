from pathlib import Path
from typing import Annotated

import likewise
from likewise import options as o
from likewise.cli.command import Given, argument, takes


@takes(o.Recommend, o.Writing, o.Comparing)
def recommend(
    given: Given,
    source: Annotated[str, argument("SOURCE", "A catalogue or a saved index; or with no --ratings, a log.")],
    ratings: o.MaybeRatings = None,
) -> None:
    """Recommend items to each person in a file of ratings, plays or purchases."""
    output = given.output(source, str(ratings) if ratings else None)
    if is_log(source, ratings):
        output.write(likewise.recommend(source, **given.of(o.RecommendFromLog)))
    else:
        output.write(given.collection(source, whole=True).recommend(ratings or "", **given.of(o.Recommend)))


def is_log(source: str, ratings: object) -> bool:
    """Whether the source is no catalogue, but the ratings themselves."""
    from likewise.backends.opening import is_saved

    if ratings is None and is_saved(source):
        raise likewise.LikewiseError("An index holds no ratings. Give them with `--ratings`.")
    return ratings is None or Path(source).expanduser().resolve() == Path(str(ratings)).expanduser().resolve()
