"""Take running headers, footers and page numbers off the pages of a PDF."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import takewhile

from likewise.io.read.pdf.lines import Line

_MOST_ROWS = 4  # of a header or footer. More repeated rows than this are repeated content.
_NEAR_PAGES = 2  # a header comes again within this many pages, since left and right pages may differ
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
_PAGE_NUMBER = re.compile(r"(?i:page |p\. ?)?[-–—(\[ ]*(?:\d{1,4}|[ivx]{1,6})(?: ?(?:/|of) ?\d{1,4})?[-–—)\] ]*")


def without_margins(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """The pages without the lines at their top and bottom that come again on other pages, or number them."""
    edges = [rows[: _MOST_ROWS + 1] for page in pages for rows in (_rows(page), _rows(page)[::-1]) if rows]
    seen: dict[Hashable, dict[int, float]] = defaultdict(dict)
    for line in {line for rows in edges for row in rows for line in row}:
        for form in _forms(line.text, line.page):
            seen[form][line.page] = line.y

    def repeats(line: Line, least: float) -> bool:
        """Whether a line is on `least` pages, and at the same height on one nearby."""
        others = [line.page + step for step in range(-_NEAR_PAGES, _NEAR_PAGES + 1) if step]
        common = [seen[form] for form in _forms(line.text, line.page) if len(seen[form]) >= least]
        places = (heights.get(other) for heights in common for other in others)
        return any(y is not None and abs(y - line.y) < line.size / 2 for y in places)

    running: set[Line] = set()
    for rows in edges:
        repeated = list(takewhile(lambda row: any(repeats(line, len(pages) / 3) for line in row), rows))
        if not 0 < len(repeated) <= _MOST_ROWS:
            repeated = rows[:1] if _stands_apart(rows) and any(repeats(line, 2) for line in rows[0]) else []
        running.update(line for row in repeated for line in row)
    # A header that names its section may be on one page only, but it stands where the other pages have theirs.
    heights = defaultdict(list)
    for rows in edges:
        heights[round(rows[0][0].y)].append(rows[0][0] in running)
    is_margin = {y for y, marks in heights.items() if sum(marks) >= max(3, len(marks) / 2)}
    for rows in filter(_stands_apart, edges):
        for line in rows[0]:
            if line.size <= 1.1 * body_size and (round(line.y) in is_margin or _is_numbered(line, rows[1][0])):
                running.add(line)
    return [[line for line in page if line not in running] for page in pages]


def _rows(page: list[Line]) -> list[list[Line]]:
    """The lines from top to bottom, with those at one height together."""
    rows: list[list[Line]] = []
    for line in sorted(page, key=lambda line: -line.y):
        if not rows or rows[-1][0].y - line.y > line.size / 2:
            rows.append([])
        rows[-1].append(line)
    return rows


def _forms(text: str, page: int) -> Iterator[Hashable]:
    """What a header has in common from page to page: its text, or that with a number that counts along."""
    yield text
    for number in list(_NUMBER.finditer(text))[-8:]:
        yield text[: number.start()], int(number[0]) - page, text[number.end() :]


def _stands_apart(rows: list[list[Line]]) -> bool:
    """Whether more than a line's space lies between the outermost row and the next."""
    return len(rows) > 1 and abs(rows[0][0].y - rows[1][0].y) > 1.7 * rows[0][0].size


def _is_numbered(line: Line, inner: Line) -> bool:
    """Whether a line is only a page number, or a short header with its page's number, such as 'Smith 2'."""
    words = line.text.split()
    is_header = line.page > 1 and line.y > inner.y and len(words) <= 10 and words[-1] == str(line.page)
    return is_header or bool(_PAGE_NUMBER.fullmatch(line.text))
