from typing import Annotated

from likewise import options as o
from likewise.cli.command import Given, argument, takes
from likewise.keywords import checked, declared


@takes(o.Merge, o.Writing)
def merge(
    given: Given,
    sources: Annotated[list[str], argument("SOURCE...", "One table or several. Their columns are paired by values.")],
) -> None:
    """Make one complete row for each thing. -o FILE.xlsx also has all the rows, and the values that conflicted."""
    from likewise.api.merge import merge_batches

    # A result may replace the previous one only if it can be the next run's.
    has_rows = "review" not in given and ("rows" in given or str(given.get("output")).lower().endswith(".xlsx"))
    output = given.output(*sources, None if has_rows else given.get("previous"))
    options = checked(given.of(o.Merge), declared(o.Merge))
    if output.form == "xlsx" and "review" not in given:
        merge_batches(sources, options | {"workbook": output.path})
    else:
        output.write(merge_batches(sources, options))
