import re
from typing import Annotated, Any

from likewise import options as o
from likewise.cli.command import Given, Source, StrictCommand, argument, takes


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
    # A phrase is looked for in the texts themselves, so all columns are held.
    given.output(source).write(given.collection(source, whole=True).search(query, **given.of(o.Search)))
