"""Take running headers, footers and page numbers off the pages of a PDF. A line that may be content stays."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from likewise.io.read.pdf.paragraphs import runs_on
from likewise.io.read.pdf.text_lines import Line

_MOST_ROWS = 4  # of a header or footer. More repeated rows than this are repeated content.
_NEAR_PAGES = 2  # a header comes again within this many pages, since left and right pages may differ
_COMMON_SHARE = 0.4  # of the pages. A line on fewer may be what those pages are about, such as a customer's name.
_SMALLER, _LARGER = 0.94, 1.1  # type sizes, against the body's
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
_PAGE_NUMBER = re.compile(r"(?i:page |p\. ?)?[-–—(\[ ]*(?:(\d{1,4})|[ivx]{1,6})(?: ?(?:/|of) ?\d{1,4})?[-–—)\] ]*")

Row = list[Line]  # the lines at one height


def without_margins(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """The pages without the lines that stand apart at their top and bottom, and that repeat or number the pages.

    'Smith 2' may be a header, and 'Question 2' a heading. Such lines go only if sentences run on past them.
    """
    sides = [side for rows in map(_rows, pages) if rows for side in (rows, rows[::-1])]
    edges = [blocks for side in sides if (blocks := _blocks(side, body_size))]
    repeats = _Repeats({line for blocks in edges for row in blocks[-1] for line in row}, len(pages))
    sure: set[Line] = set()
    likely: set[Line] = set()
    for blocks in edges:
        for block in blocks:
            least = 2 if len(block) == 1 else len(pages) / 3
            found = [{line: form for line in row if (form := repeats.form(line, least))} for row in block]
            for line, form in (pair for row in found if all(found) for pair in row.items()):
                (sure if form == "plain" or line.size < _SMALLER * body_size else likely).add(line)
        for line in blocks[0][0] if len(blocks[0]) == 1 else ():
            if (number := _PAGE_NUMBER.fullmatch(line.text)) and int(number[1] or 0) <= line.page:
                sure.add(line)
            elif line.page > 1 and line.text.endswith(f" {line.page}") and len(line.text.split()) <= 10:
                likely.add(line)
    likely.update(_where_others_are([side[0] for side in sides], sure | likely, body_size))
    running = sure | likely if _has_running_text(pages, sure | likely, body_size) else sure
    return [[line for line in page if line not in running] for page in pages]


def _rows(page: list[Line]) -> list[Row]:
    """The rows from top to bottom."""
    rows: list[Row] = []
    for line in sorted(page, key=lambda line: -line.y):
        if not rows or rows[-1][0].y - line.y > line.size / 2:
            rows.append([])
        rows[-1].append(line)
    return rows


def _blocks(rows: list[Row], body_size: float) -> list[list[Row]]:
    """The runs of outermost rows that could be a header or footer, from the shortest.

    Such a run is in no larger type than the body, and a wider gap than those of the body ends it.
    So the first row of a table is none, however far apart the table's rows are.
    """
    steps = [abs(outer[0].y - inner[0].y) for outer, inner in pairwise(rows)]
    blocks = []
    for count, row in enumerate(rows[:_MOST_ROWS], 1):
        if not row[0].is_outer or all(line.size > _LARGER * body_size for line in row):
            break
        following = sorted(steps[count:])
        usual = following[(len(following) - 1) // 3] if following else 0
        if count == len(rows) == 1 or (count < len(rows) and steps[count - 1] > max(1.7 * row[0].size, 1.2 * usual)):
            blocks.append(rows[:count])
    return blocks


class _Repeats:
    """The pages and heights at which each line comes again."""

    def __init__(self, lines: set[Line], page_count: int) -> None:
        self._page_count = page_count
        self._seen: dict[Hashable, dict[int, float]] = defaultdict(dict)
        for line in lines:
            for key, _ in self._keys(line):
                self._seen[key][line.page] = line.y

    def form(self, line: Line, least: float) -> str | None:
        """'plain' or 'doubtful', for a line that is on `least` pages, and at the same height on one nearby."""
        others = [line.page + step for step in range(-_NEAR_PAGES, _NEAR_PAGES + 1) if step]
        for key, form in self._keys(line):
            heights = self._seen[key]
            is_near = any(abs(heights[other] - line.y) < line.size / 2 for other in others if other in heights)
            if is_near and len(heights) >= least:
                return form
        return None

    def _keys(self, line: Line) -> Iterator[tuple[Hashable, str]]:
        """What a header has in common from page to page: its text, or that with the number of its page."""
        text = line.text
        is_common = len(self._seen[text]) > _COMMON_SHARE * self._page_count
        yield text, "plain" if is_common else "doubtful"
        for number in list(_NUMBER.finditer(text))[-8:]:
            before, offset, after = text[: number.start()], int(number[0]) - line.page, text[number.end() :]
            is_named = re.search(r"(?i)\b(page|p\.) ?$", before) or _PAGE_NUMBER.fullmatch(text)
            if is_named or (offset == 0 and re.match(rf"\D{{1,6}}{self._page_count}\b", after)):
                yield (before, offset, after), "plain"
            # A number above the page's own belongs to the words beside it, unless a wide gap parts them.
            elif offset <= 0 or line.end - line.start > (0.6 * len(text) + 2) * line.size:
                yield (before, offset, after), "doubtful"


def _where_others_are(outermost: list[Row], running: set[Line], body_size: float) -> Iterator[Line]:
    """A header that names its section may be on one page only, but it stands where the other pages have theirs."""
    at_height = defaultdict(list)
    for row in outermost:
        at_height[round(row[0].y)].append(row)
    for rows in at_height.values():
        if sum(not running.isdisjoint(row) for row in rows) >= max(3, len(rows) / 2):
            yield from (line for row in rows for line in row if line.size <= _LARGER * body_size)


def _has_running_text(pages: list[list[Line]], margins: set[Line], body_size: float) -> bool:
    """Whether a sentence goes on from some page to the next, once these lines are gone."""
    bodies = ([line for line in page if line not in margins and line.size >= _SMALLER * body_size] for page in pages)
    return any(above and below and runs_on(above[-1], below[0]) for above, below in pairwise(bodies))
