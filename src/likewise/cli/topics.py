from likewise import options as o
from likewise.cli.command import Given, Source, takes
from likewise.cli.terminal import say


@takes(o.Topics, o.Writing, o.Comparing)
def topics(given: Given, source: Source) -> None:
    """Find what a collection is about. A terminal shows a row for each topic; -o FILE.html or FILE.png draws a map."""
    output = given.output(source, also=(".html", ".png"))
    collection, options = given.collection(source, o.Topics, whole=True), given.of(o.Topics)
    if output.form in ("html", "png"):
        collection.topics(map=output.path, **options)
    elif output.form == "table" and "show" not in given:
        output.write(collection.topics(**options | {"summary": True}))
        if output.is_terminal:
            say("To see a map, add -o map.html. To list each item's topic, add -o FILE.csv.")
    else:
        output.write(collection.topics(**options))
