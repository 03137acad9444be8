"""Work out the format of an open file."""

import re

from likewise.errors import LikewiseError
from likewise.io.formats import CSV, FORMATS, JSON, JSON_LINES, LINES, MOVIELENS, format_of
from likewise.io.read import movielens
from likewise.io.read.delimited import TableLayout, find_layout, sample_of
from likewise.io.read.header_row import expected_names
from likewise.io.read.json_files import holds_json_lines, holds_one_array
from likewise.io.read.streams import Content, Opened, text_lines
from likewise.settings import Settings
from likewise.values import limits


def identify(opened: Opened, settings: Settings) -> Content:
    """A file with its format. The first lines tell JSON, a table and a list of lines apart."""
    named = format_of(opened.suffix, opened.head)
    is_delimited, is_txt = named.reader == CSV.reader, named is LINES
    if named.reader and not (is_delimited or named in (JSON, JSON_LINES, LINES)):
        return Content(named, opened, settings)
    longest = limits.JSON_CHARACTERS if named is JSON else limits.ITEM_CHARACTERS
    sample, lines = sample_of(text_lines(opened, settings.encoding, longest))
    opening = "".join(line[:200] for line in sample[:20]).lstrip()
    if not opening and len(sample) < 20:
        raise LikewiseError(f"{opened.name} is empty.")
    for each in () if is_delimited or settings.delimiter else FORMATS:
        if each.opening and re.match(each.opening, opening):
            return Content(each, opened, settings, lines)
    may_be_json = not (is_delimited or is_txt)
    if named is JSON_LINES and holds_one_array(sample):
        return Content(JSON, opened, settings, lines)
    if not (is_txt or settings.delimiter) and (columns := movielens.layout_of(opened.name, sample[0])):
        return Content(MOVIELENS, opened, settings, lines, columns)
    if named is JSON_LINES or (may_be_json and holds_json_lines(sample)):
        return Content(JSON_LINES, opened, settings, lines)
    if named is JSON or (may_be_json and opening.startswith(("[{", "[\n", "[\r", '["', "{"))):
        return Content(JSON, opened, settings, lines)
    layout = find_layout(sample, expected_names(settings), settings.delimiter)
    if layout and (is_delimited or settings.delimiter or _is_surely_a_table(layout, is_txt)):
        return Content(CSV, opened, settings, lines, layout)
    return Content(LINES, opened, settings, lines)


def _is_surely_a_table(layout: TableLayout, is_txt: bool) -> bool:
    """Whether the text plainly has a header. If not, a .txt file or a pipe has an item on each line."""
    names = layout.header[1]
    if len(names) == 1 or not any(names):
        return bool(layout.known_names) and layout.header[0] == 1 and not is_txt
    tidy = not layout.dialect.spaced and all(len(name.split()) <= 3 for name in names)
    return layout.known_names > (not tidy) or (tidy and layout.agreement == 1 and not is_txt)


def refuse(content: Content) -> None:
    """The reader of formats that are not supported."""
    name, suffix = content.opened.name, content.opened.suffix
    raise LikewiseError(f"{name} is a {suffix} file. Unpack it, or save it as xlsx, CSV or text.")


def refuse_records(content: Content) -> None:
    """The reader of formats whose records span many lines."""
    raise LikewiseError(
        f"{content.opened.name} is in the {content.format.name} format, which is not read. Export its records as CSV "
        "or xlsx from the program that made it, or convert them to JSON Lines."
    )
