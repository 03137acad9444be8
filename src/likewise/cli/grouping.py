"""The command that finds topics."""

from typing import Any

from likewise import options as o
from likewise.cli.asking import load
from likewise.cli.options import Source, given, takes
from likewise.cli.output import Output
from likewise.cli.terminal import say


@takes(o.Topics, o.Writing, o.Comparing)
def topics(source: Source, **options: Any) -> None:
    """Find what a collection is about. A terminal shows a row for each topic; -o FILE.html or FILE.png draws a map."""
    output = Output(options, [source], also=(".html", ".png"))
    collection, asked = load(source, options, o.Topics, whole=True), given(options, o.Topics)
    if output.form in ("html", "png"):
        collection.topics(map=output.path, **asked)
    elif output.form == "table" and not options["show"]:
        output.write(collection.topics(**asked | {"summary": True}))
        if output.is_terminal:
            say("To see a map, add -o map.html. To list each item's topic, add -o FILE.csv.")
    else:
        output.write(collection.topics(**asked))
