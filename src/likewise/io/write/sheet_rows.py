"""The rows of a worksheet as XML, made a column at a time. XlsxWriter takes ten times as long, cell by cell."""

from collections.abc import Iterator, Mapping

import polars as pl
from xlsxwriter.utility import xl_col_to_name

from likewise.parallel import in_order

_EXACT_BELOW = 10**15  # Excel keeps 15 digits of a number
_CELLS_AT_ONCE = 200_000
# XML cannot hold these, and a parser would turn a carriage return into a line feed. Excel reads _xHHHH_ as a character.
_SPELLED = {chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", **_SPELLED}


def rows_xml(
    table: pl.DataFrame, first: int, amounts: Mapping[int, pl.DataFrame], style: int | None = None
) -> Iterator[bytes]:
    """The rows, numbered from `first`, in parts. All texts get the `style`.

    `amounts` has, for some columns of text, each cell's `number` and `style`. A cell with a number is written as that.
    """
    step = _CELLS_AT_ONCE // max(table.width, 1) + 1

    def part(start: int) -> bytes:
        own = table.slice(start, step)
        row, cells = pl.lit(pl.int_range(first + start, first + start + len(own), eager=True).cast(pl.String)), []
        for place, column in enumerate(own):
            content = _content(column, style)
            if place in amounts:
                number, styles = map(pl.lit, amounts[place].slice(start, step))
                content = pl.coalesce(pl.format('s="{}"><v>{}</v>', styles.fill_null(0), number), content)
            cells.append(pl.format(f'<c r="{xl_col_to_name(place)}{{}}" {{}}</c>', row, content))
        rows = pl.concat_str(pl.format('<row r="{}">', row), *cells, pl.lit("</row>"), ignore_nulls=True)
        return bytes(pl.select(rows.str.join("").cast(pl.Binary)).item())

    return in_order(part, range(0, len(table), step), None, ahead=2)


def _content(column: pl.Series, style: int | None) -> pl.Expr:
    """What follows a cell's address, up to its end tag. Null for an empty cell."""
    cell = pl.lit(column)
    if column.dtype == pl.Boolean:
        return pl.format('t="b"><v>{}</v>', cell.cast(pl.UInt8))
    texts = cell.cast(pl.String).replace("", None)
    if column.dtype == pl.String:
        texts = texts.str.replace_all(r"(_x[0-9A-Fa-f]{4}_)", "_x005F${1}").str.replace_many(_ESCAPES)
    as_text = pl.format(f's="{style or 0}" t="inlineStr"><is><t xml:space="preserve">{{}}</t></is>', texts)
    if column.dtype == pl.String:
        return as_text
    sizes = cell.cast(pl.Float64).abs()
    is_exact = sizes.is_finite() if column.dtype.is_float() else sizes < _EXACT_BELOW
    return pl.when(is_exact).then(pl.format("><v>{}</v>", texts)).when(sizes.is_not_nan()).then(as_text)
