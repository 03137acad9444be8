"""List the cells of an xlsx sheet with their places and number formats, which fastexcel does not give."""

import string
import zipfile
from collections.abc import Iterator
from functools import reduce

import polars as pl

from likewise.io.read.packages import parse_xml, related

# The formats for times that a workbook uses by number, without listing them.
_BUILT_IN = dict.fromkeys(("18", "19", "20", "21", "45", "47"), "h:mm:ss") | {"46": "[h]:mm:ss"}
_PREFIX = r"(?:[a-zA-Z0-9]+:)?"
# A row's opening tag; or a cell's, with what follows it up to the end of its value.
_TAG = rf"<{_PREFIX}(?:row|c)(?:[ \t\r\n/][^>]*)?>(?:[ \t\r\n]*</?{_PREFIX}(?:f|v|is)(?:[ \t\r\n/][^>]*)?>[^<]*)*"
_CHUNK_BYTES = 8 << 20


def sheet_cells(archive: zipfile.ZipFile, sheet: str) -> pl.DataFrame:
    """The cells that hold something: `row` and `column`, from 0; `number`, if it is one; and its `format`.

    `shared` is the place of a cell's text among the workbook's shared strings.
    """
    book = related(archive, "", "officeDocument").popitem()[1]
    entry = next(each for each in parse_xml(archive.read(book)).iterfind(".//{*}sheet") if each.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    tags = pl.concat(map(_tags, _chunks(archive, related(archive, book, "sheet")[key])))
    letters = {name: reduce(lambda n, c: n * 26 + int(c, 36) - 9, name, 0) for name in tags["letters"].unique() if name}
    # A row or a cell that does not say where it is comes after the one before it.
    column = pl.when("is_row").then(0).otherwise(pl.col("letters").replace_strict(letters, default=None))
    row = _counted_on(pl.when("is_row").then("digits"), pl.col("is_row").cum_sum())
    return (
        tags.with_columns(row=pl.coalesce("digits", row) - 1, column=_counted_on(column, pl.int_range(pl.len())) - 1)
        .filter("is_filled")
        .select(
            "row",
            "column",
            "number",
            "shared",
            format=pl.col("style").replace_strict(_formats(archive, book), default=None, return_dtype=pl.String),
        )
    )


def shared_bytes(archive: zipfile.ZipFile, places: pl.Series) -> int:
    """The size of the XML of some shared strings, with each counted as often as it is used."""
    parts = [part for part in archive.namelist() if part.lower().endswith("sharedstrings.xml")]
    xml = pl.Series([b"".join(map(archive.read, parts)).decode(errors="replace")])
    sizes = xml.str.extract_all(rf"(?s)<{_PREFIX}si[ \t\r\n/>].*?(?:</{_PREFIX}si\s*>|$)").explode().str.len_bytes()
    return int(sizes.cast(pl.Int64).gather(places.filter(places < len(sizes))).sum())


def _counted_on(stated: pl.Expr, count: pl.Expr) -> pl.Expr:
    return (stated.cast(pl.Int64) - count).forward_fill().fill_null(0) + count


def _chunks(archive: zipfile.ZipFile, part: str) -> Iterator[str]:
    """The XML in pieces that end with a row."""
    with archive.open(part) as file:
        rest = b""
        while more := file.read(max(_CHUNK_BYTES, len(rest))):
            whole, end, rest = (rest + more).rpartition(b"row>")
            yield (whole + end).decode(errors="replace")
        yield rest.decode(errors="replace")


def _tags(xml: str) -> pl.DataFrame:
    tag = pl.col("tag").str
    place = tag.extract(r"""[ \t\r\n]r=["']([a-zA-Z]{0,9}[0-9]+)""").str
    is_number = ~tag.contains(r"""^[^>]*[ \t\r\n]t=["'][^n]""")
    is_shared = tag.contains(r"""^[^>]*[ \t\r\n]t=["']s["']""")
    return (
        pl.LazyFrame({"tag": [xml]})
        .select(tag.extract_all(_TAG).explode())
        .drop_nulls()
        .select(
            shared=pl.when(is_shared).then(tag.extract(r"[<:]v>([0-9]+)").cast(pl.Int64, strict=False)),
            is_row=tag.contains(rf"^<{_PREFIX}row"),
            is_filled=tag.contains(rf"<{_PREFIX}(?:v|is)[ >/]"),
            letters=place.strip_chars_end("0123456789"),
            digits=place.strip_chars_start(string.ascii_letters).cast(pl.Int64, strict=False),
            style=pl.when(is_number).then(tag.extract(r"""[ \t\r\n]s=["']([0-9]+)""").fill_null("0")),
            number=pl.when(is_number).then(tag.extract(r"[<:]v>([^<]+)").cast(pl.Float64, strict=False)),
        )
        .collect()
    )


def _formats(archive: zipfile.ZipFile, book: str) -> dict[str, str]:
    """The format code of each style."""
    formats = {}
    for part in related(archive, book, "styles").values():
        styles = parse_xml(archive.read(part))
        codes = _BUILT_IN | {
            each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")
        }
        for number, style in enumerate(styles.iterfind("{*}cellXfs/*")):
            formats[str(number)] = codes.get(style.get("numFmtId", ""), "")
    return formats
