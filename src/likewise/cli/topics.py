from collections.abc import Mapping, Sequence
from typing import Any

from likewise import options as o
from likewise.cli.command import Given, Source, takes
from likewise.cli.terminal import say


@takes(o.Topics, o.Writing, o.Comparing)
def topics(given: Given, source: Source) -> None:
    """Find what a collection is about. A terminal shows a row for each topic; -o FILE.html or FILE.png draws a map."""
    from likewise.api.running import run_job

    output = given.output(source, also=(".html", ".png"))
    if output.form in ("html", "png"):
        run_job(_topics_in, [source], given | {"map": output.path})
    elif output.form == "table" and "show" not in given:
        output.write(run_job(_topics_in, [source], given | {"summary": True}))
        if output.is_terminal:
            say("To see a map, add -o map.html. To list each item's topic, add -o FILE.csv.")
    else:
        output.write(run_job(_topics_in, [source], given))


def _topics_in(sources: Sequence[str], options: Mapping[str, Any]) -> list[Any]:
    given = Given(options)
    return [given.collection(sources[0], o.Topics, whole=True).topics(**given.of(o.Topics))]
