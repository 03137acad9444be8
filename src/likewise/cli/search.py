import re
from contextlib import nullcontext
from typing import Annotated, Any

from likewise import options as o
from likewise.cli.command import Given, Source, StrictCommand, argument, takes
from likewise.cli.terminal import print_table
from likewise.notices import silenced


class Command(StrictCommand):
    """Reads an argument such as "-old ship" as the query, and not as -o with a value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_value = {flag for each in self.params if not getattr(each, "is_flag", False) for flag in each.opts}
        args = [
            " " + word if re.match(r"-[^-].*\s", word) and before not in with_value else word
            for before, word in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, args)


@takes(o.Search, o.Writing, o.Comparing)
def search(given: Given, source: Source, query: Annotated[str | None, argument("[QUERY]", o.QUERY)] = None) -> None:
    """Find the items that answer some words, by BM25."""
    from likewise.api.search import marker_of
    from likewise.io.read.sources import is_page

    output = given.output(source)
    # Phrases and snippets come from the texts themselves, so all columns are held.
    with silenced() if is_page(source) else nullcontext():  # its notices would be about lines
        items = given.collection(source, whole=True)
    table = items.search(query, **given.of(o.Search))
    if output.form != "table":
        output.write(table)
        return
    empty = [name for name in ("heading", "page") if name in table.columns and table[name].is_null().all()]
    marks = dict.fromkeys(["heading", "snippet"], marker_of(items, query)) if query and output.is_terminal else {}
    print_table([table.drop(empty)], marks)
