from typing import Annotated

import likewise
from likewise import options as o
from likewise.cli.command import Given, argument, takes


@takes(o.Classify, o.Writing)
def classify(
    given: Given,
    examples: Annotated[str, argument("EXAMPLES", "A table with labels, or a folder with a subfolder for each label.")],
    new: Annotated[str | None, argument("[NEW]", "The items to label. Default: those whose label is empty.")] = None,
) -> None:
    """Give each new item a label and a probability, from examples."""
    given.output(examples, new).write(likewise.classify(examples, new, **given.of(o.Classify)))
