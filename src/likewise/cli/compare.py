from typing import Annotated

import likewise
from likewise import options as o
from likewise.cli.command import Given, argument, takes
from likewise.settings import SOURCE_COLUMNS


@takes(o.ComparePairs, o.Writing)
def compare(
    given: Given,
    texts: Annotated[list[str] | None, argument("TEXT TEXT", "The two texts.")] = None,
    files: Annotated[
        bool, o.own(None, "The two arguments are paths. With --why, their shared passages are shown too.", bool)
    ] = False,
    pairs: Annotated[str | None, o.own("FILE", "A table of pairs. --text A --text B names its two columns.")] = None,
) -> None:
    """Score two texts, or each pair in a table."""
    from likewise.io.read.sources import read_text

    texts = texts or []
    if len(texts) != (0 if pairs else 2):
        raise likewise.LikewiseError(
            "Give two texts, each in quotes; or two paths with --files; or --pairs FILE alone."
        )
    output = given.output(pairs, *(texts if files else ()))
    if files:
        texts = [read_text(path, given.get("encoding")) for path in texts]
    scores = likewise.compare_pairs(pairs or [texts], **given.of(o.ComparePairs))
    if files and "why" in given:
        # The options that name columns are for the background.
        options = {name: value for name, value in given.of(o.Comparing).items() if name not in SOURCE_COLUMNS}
        if options.get("measure", "").lower() == "context":  # sentences are too short for it
            options["measure"] = None
        shared = likewise.passages(texts, excerpts=True, **options).drop("id", "other_id")
        if len(shared) and output.form != "table":
            scores = scores.with_columns(passages=shared.to_struct().implode())
        output.write(scores)
        if len(shared) and output.form == "table":
            print("\nShared passages")
            output.write(shared)
    elif pairs or "why" in given or given.of(o.Writing):
        output.write(scores)
    else:
        print(f"{scores['score'][0]:.9f}".rstrip("0").rstrip("."))
