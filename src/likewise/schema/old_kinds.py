"""What a column of records holds, and one spelling for each of its values."""

import re
from collections.abc import Callable
from contextlib import suppress

import polars as pl

from likewise.errors import LikewiseError
from likewise.schema.inference import mean_words
from likewise.schema.legal_forms import without_legal_forms
from likewise.text.words import bare_runs
from likewise.values.columns import name_words
from likewise.values.dates import DATE_LIKE
from likewise.values.frames import as_text
from likewise.values.markup import without_html
from likewise.values.numbers import read_numbers

_SAMPLE = 2000
_LONG_WORDS = 15  # a cell with more words than this describes a thing, and does not name it
_NAMED = {
    "phone": {"phone", "telephone", "tel", "mobile", "cell", "fax", "telefon", "telefono", "téléphone"},
    "date": {"date", "dob", "birthdate", "birthday", "born"},
    "amount": {
        "price",
        "cost",
        "amount",
        "total",
        "salary",
        "balance",
        "weight",
        "lat",
        "latitude",
        "lon",
        "longitude",
    },
    "address": {"address", "addr", "street", "adresse", "strasse", "straße"},
}
STREET_WORDS = {
    "street": "st", "saint": "st", "road": "rd", "avenue": "ave", "av": "ave", "boulevard": "blvd", "drive": "dr",
    "lane": "ln", "place": "pl", "court": "ct", "square": "sq", "highway": "hwy", "parkway": "pkwy", "terrace": "ter",
    "crescent": "cres", "apartment": "apt", "suite": "ste", "north": "n", "south": "s", "east": "e", "west": "w",
    "first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th", "sixth": "6th", "seventh": "7th",
    "eighth": "8th", "ninth": "9th", "tenth": "10th",
}  # fmt: skip
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# What people type where they have no value.
_NO_VALUE = r"^(?:|n/?a|nan|none|null|unknown|tbd|[-?.]+)$"


def filled_cells(column: pl.Series) -> pl.Series:
    """The cells as text in lower case, with null for those that hold no value."""
    cells = column.list.join(", ") if column.dtype == pl.List(pl.String) else as_text(column)
    cells = without_html(cells).str.strip_chars().str.to_lowercase()
    return cells.set(cells.str.contains(_NO_VALUE).fill_null(False), None)


def kind_of(column: pl.Series) -> str | None:
    """email, phone, date, amount, code, address, name or text. None if the column is empty."""
    cells = filled_cells(column.drop_nulls().gather_every(column.count() // _SAMPLE + 1)).drop_nulls()
    if not len(cells):
        return None
    named = {kind for kind, words in _NAMED.items() if words & set(name_words(column.name))}

    def mostly(pattern: str, share: float = 0.7) -> bool:
        return bool(cells.str.contains(pattern).sum() > share * len(cells))

    if mostly(r"^[^\s/]+@[^\s/]+$"):
        return "email"
    if mostly(r"\d") and (mostly(DATE_LIKE) or "date" in named) and mean_words(cells) <= 5 and "phone" not in named:
        return "date"
    if mostly(r"\d{3}") and ("phone" in named or mostly(r"^\+?\(?\d{1,4}\)?[ ./-]\(?\d[\d ()./-]{6,}$")):
        return "phone"
    is_number = mostly(r"^\D{0,4}\d[\d.,' ]*\D{0,4}$", 0.9)
    if is_number and ("amount" in named or mostly(r"^\W*\d[\d,]*[.,]\d{1,2}\W*$|^[^a-z]*\d\.\d+$|\p{Sc}", 0.3)):
        return "amount"
    if mostly(r"^\S*\d\S*(?: \S{1,4})?$", 0.6) or mostly(r"^(?:https?://|www\.)\S+$"):
        return "code"
    if "address" in named or mostly(rf"^\d+\w? .*\b(?:{'|'.join([*STREET_WORDS, *STREET_WORDS.values()])})\b", 0.5):
        return "address"
    return "text" if mean_words(cells) > _LONG_WORDS else "name"


def _words(cells: pl.Series, replaced: dict[str, str] | None = None) -> pl.Series:
    """The words by likewise's rules, without accents or punctuation. Plain ones need no call to Python."""
    lists = cells.str.replace_all(r"[\s|]+", " ").str.split(" ")
    words = lists.explode().drop_nulls().unique()
    special = words.filter(~words.str.contains(r"^(?:[a-z]+|[0-9]+)$")).to_list()
    spelled = {word: " ".join(bare_runs(re.sub(r"(?<=[^\W\d]{2})[/,-](?=[^\W\d]{3})", " ", word))) for word in special}
    for mapping in (spelled, replaced):
        lists = lists.list.eval(pl.element().replace(mapping)) if mapping else lists
    return lists.list.join(" ").str.replace_all("  +", " ").str.strip_chars()


def _name(cells: pl.Series) -> pl.Series:
    return without_legal_forms(_words(cells.str.replace_all(" & ", " and ", literal=True)))


def _phone(cells: pl.Series) -> pl.Series:
    """The last nine digits, since a country code or a leading zero may be left out."""
    digits = cells.str.replace(r"(?:x|ext).*|\.0$", "").str.replace_all(r"\D", "").str.tail(9)
    return digits.set(digits.str.contains(r"^(?:.{0,4}|0+)$").fill_null(False), None)


def _date(cells: pl.Series) -> pl.Series:
    """The year, and then the day and month in rising order, since tables differ in which they write first."""
    text = pl.col("cell").str.replace(r"[ t]\d{1,2}:\d\d.*", "").str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1 $2 $3")
    numbers = text.str.replace_many(_MONTHS, [f" {month} " for month in range(1, 13)]).str.extract_all(r"\d+")
    parts = numbers.list.eval(
        pl.element().str.zfill(2).sort_by(pl.element().str.len_bytes() != 4, pl.element().str.zfill(2))
    )
    return cells.to_frame("cell").select(parts.list.join("")).to_series()


def _code(cells: pl.Series) -> pl.Series:
    """Without separators, and without the leading zeros that spreadsheets drop."""
    return cells.str.replace_all(r"^https?://|www\.|\.0$|[^\w+#]", "").str.replace(r"^0+(\d+)$", "$1")


def _amount(cells: pl.Series) -> pl.Series:
    """Exports often write 0 for an unknown amount."""
    with suppress(LikewiseError):  # amounts that cannot be read as numbers are compared as they are written
        values = pl.Series(read_numbers(cells, quiet=True).values, nan_to_null=True)
        return as_text(values.set((values == 0).fill_null(False), None))
    return cells


_SPELLINGS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "email": lambda cells: cells,
    "phone": _phone,
    "date": _date,
    "amount": _amount,
    "code": _code,
    "address": lambda cells: _words(cells, STREET_WORDS),
    "name": _name,
    "text": lambda cells: cells,
}


def normalized(column: pl.Series, kind: str) -> pl.Series:
    """One spelling for the values that mean the same. Null stands for no value."""
    cells = filled_cells(column)
    distinct = cells.drop_nulls().unique()
    if not len(distinct):
        return cells
    spelled = _SPELLINGS[kind](distinct)
    return cells.replace_strict(distinct, spelled.set((spelled == "").fill_null(False), None), default=None)
