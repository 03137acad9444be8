"""Read Letterboxd's export, a zip archive in which one file lists the films rated and another all that were watched."""

import csv
import io
import zipfile

from likewise.errors import LikewiseError

FILES = ("ratings.csv", "watched.csv")
_FILM = ("Name", "Year", "Letterboxd URI")
# Both files are held in memory. This is room for about 100,000 films in each.
_MOST_BYTES = 8_000_000
_MOST_COLUMNS = 20


def films_seen(name: str, archive: zipfile.ZipFile) -> bytes:
    """The ratings as CSV, followed by a row with no rating for each other film that was watched."""
    ratings, watched = (_text(name, archive, file) for file in FILES)
    try:
        rated = _rows(name, ratings)
        known = set(map(_film, rated))
        added = io.StringIO()
        writer = csv.DictWriter(added, rated.fieldnames or (), extrasaction="ignore")
        writer.writerows(row for row in _rows(name, watched) if _film(row) not in known)
    except csv.Error as error:
        raise LikewiseError(f"{name} cannot be read: {error}.") from None
    return (ratings.rstrip("\r\n") + "\r\n" + added.getvalue()).encode(errors="surrogateescape")


def _text(name: str, archive: zipfile.ZipFile, file: str) -> str:
    """Bytes that are not UTF-8 are kept, for the reader of CSV to judge."""
    if archive.getinfo(file).file_size > _MOST_BYTES:
        raise LikewiseError(f"In {name}, {file} is past the limit of {_MOST_BYTES:,} bytes. Unzip it first.")
    with archive.open(file) as content:
        return content.read(_MOST_BYTES).decode("utf-8-sig", "surrogateescape")


def _rows(name: str, text: str) -> "csv.DictReader[str]":
    rows = csv.DictReader(io.StringIO(text, newline=""))
    if len(rows.fieldnames or ()) > _MOST_COLUMNS:
        raise LikewiseError(f"{name} has more columns than a Letterboxd export. Unzip it, and name a file.")
    return rows


def _film(row: dict[str, str]) -> tuple[str, ...]:
    return tuple(row.get(column) or "" for column in _FILM)
