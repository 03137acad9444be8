from likewise import options as o
from likewise.cli.command import Given, Source, takes


@takes(o.Recommend, o.Writing, o.Comparing)
def recommend(given: Given, source: Source, ratings: o.Ratings) -> None:
    """Recommend items to each person in a file of ratings."""
    output = given.output(source, str(ratings))
    output.write(given.collection(source, whole=True).recommend(ratings, **given.of(o.Recommend)))
