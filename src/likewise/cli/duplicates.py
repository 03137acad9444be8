from collections.abc import Mapping, Sequence
from typing import Any

from likewise import options as o
from likewise.cli.command import Given, Source, takes
from likewise.errors import RepeatedIdError
from likewise.settings import Settings


@takes(o.Duplicates, o.Writing, o.Comparing)
def duplicates(given: Given, source: Source, min_score: o.MinScore = None) -> None:
    """Find duplicates. With no --min-score, likewise decides which records are the same, and prose must score 0.8."""
    from likewise.api.running import run_job

    output = given.output(source, also=(".txt",) if "unique" in given else ())
    options, copy, guard = given | {"min_score": min_score}, None, True
    if "unique" in given:
        from likewise.io.write.text_rows import Original

        original = Original(given.get("new") or source, Settings.of(given.of(o.Comparing)))
        copy = original.copier(output.form if output.is_chosen or output.is_terminal else None, utf8=output.is_terminal)
        guard = original.has_workbook
    if copy:
        masks = run_job(_duplicates_in, [source], options | {"unique": "mask"})
        kept = [keep for mask in masks for keep in mask["keep"].to_list()]
        with output.stream() as stream:
            copy(kept, stream)
    else:
        output.write(run_job(_duplicates_in, [source], options), guard=guard)


def _duplicates_in(sources: Sequence[str], options: Mapping[str, Any]) -> Any:
    (source,), given, min_score = sources, Given(options), options["min_score"]
    try:
        collection = given.collection(source, o.Duplicates, whole=min_score is None)  # the model reads all the columns
    except RepeatedIdError:  # a row may repeat with its id, and the kept rows need no ids
        if "unique" not in given or given.keys() & {"id", "decisions"} or source == "-":
            raise
        collection = Given(given, id="none").collection(source, o.Duplicates, whole=True)
    return collection.duplicates(min_score, stream=True, **given.of(o.Duplicates))
