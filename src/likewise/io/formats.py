"""The table of file formats, for reading and for writing."""

import re
from pkgutil import resolve_name
from typing import Any, NamedTuple

from likewise.errors import LikewiseError


class Format(NamedTuple):
    """A file format. A function is named as 'module:function' under likewise.io, and imported on first use."""

    name: str
    suffixes: tuple[str, ...]
    reader: str = ""  # (Content) -> batches
    writer: str = ""  # (batches, stream, guard) -> None
    copier: str = ""  # (SourceFile, kept, stream, utf8) -> None. For --unique: the file with only the kept items.
    # In a folder, the count of "table" files against "document" files decides which kind is read.
    # "data" is read along with tables and "text" along with documents, but neither is counted.
    role: str = ""
    magic: bytes = b""  # the first bytes, which identify it whatever its suffix
    is_text: bool = False
    is_zip: bool = False  # by nature, so that it must not be unpacked
    lists_columns: bool = True  # all of them, even the empty ones
    max_rows: int | None = None  # with the header
    extractor: str = ""  # (bytes, name) -> Outlined. For a document that is not a text file.
    opening: str = ""  # a pattern for the start of its text, which identifies it in a pipe or a .txt file
    signature: bytes = b""  # a pattern for its first bytes, where they are not all fixed

    def fits(self, head: bytes) -> bool:
        """Whether a file that starts with these bytes has this format."""
        return bool(re.match(self.signature, head)) if self.signature else head.startswith(self.magic or ())

    def check_rows(self, count: int) -> None:
        """Refuse a result with more rows than the format holds."""
        if self.max_rows and count >= self.max_rows:
            raise LikewiseError(f"An {self.name} file holds at most {self.max_rows:,} rows. Write .csv or .parquet.")


def call(function: str, *arguments: Any) -> Any:
    """Call a format's reader, writer, copier or extractor."""
    return resolve_name(f"likewise.io.{function}")(*arguments)


# A record of these spans many lines. They are refused, since each line would else be taken for an item.
_RECORD_FORMATS = (
    ("PubMed", (".nbib",), r"PMID- "),
    ("EndNote", (".enw",), r"%0 [A-Z]"),
    ("iCalendar", (".ics",), r"(?i)BEGIN:VCALENDAR\b"),
    ("LDIF", (".ldif",), ""),
    ("e-mail", (".eml", ".mbox"), ""),
    ("XML", (".xml", ".rdf", ".rss", ".atom", ".kml", ".gpx"), r"<\?xml\s"),
    ("YAML", (".yaml", ".yml"), ""),
    ("TOML", (".toml",), ""),
)
# The first entry that fits a file is its format.
FORMATS = (
    SQLITE := Format("SQLite", (), "read.databases.sqlite:read", magic=b"SQLite format 3\0"),
    DUCKDB := Format("DuckDB", (), "read.databases.duckdb:read", signature=rb"(?s).{8}DUCK..\x00\x00"),
    Format(
        "parquet", (".parquet",), "read.parquet:read", "write.parquet:write", "write.parquet:copy", "table", b"PAR1"
    ),
    PDF := Format(
        "PDF", (".pdf",), "read.extraction:read", role="document", magic=b"%PDF-", extractor="read.pdf.reading:extract"
    ),
    Format("npy", (".npy",), "read.npy:read", magic=b"\x93NUMPY"),
    XLSX := Format(
        "xlsx", (".xlsx",), "read.spreadsheets:read", "write.xlsx:write", "write.workbook_rows:copy", "table",
        is_zip=True, max_rows=1_048_576,
    ),
    XLSX._replace(suffixes=(".xlsm",), writer="", role=""),
    Format("xls", (".xls",), XLSX.reader, is_zip=True),  # some are xlsx under the old suffix
    Format("ods", (".ods",), XLSX.reader, is_zip=True),
    CSV := Format("csv", (".csv",), "read.delimited:read", "write.writing:write_csv", role="table", is_text=True),
    CSV._replace(name="tsv", suffixes=(".tsv",), writer="write.writing:write_tsv"),
    CSV._replace(suffixes=(".tab", ".psv"), writer=""),
    JSON := Format(
        "json", (".json",), "read.json_files:read_json", "write.writing:write_json", "write.json_rows:copy", "data",
        is_text=True, lists_columns=False,
    ),
    JSON_LINES := Format(
        "jsonl", (".jsonl", ".ndjson"), "read.json_files:read_json_lines", "write.writing:write_json_lines",
        role="table", is_text=True, lists_columns=False,
    ),
    LINES := Format("txt", (".txt",), "read.lines:read", role="document", is_text=True),
    MARKDOWN := Format("markdown", (".md", ".markdown", ".mdx"), role="document"),
    HTML := Format("html", (".html", ".htm"), role="document"),
    Format("rst", (".rst",), role="document"),
    Format("text", (".text", ""), role="text"),
    Format("docx", (".docx", ".docm"), PDF.reader, role="document", is_zip=True, extractor="read.word.reading:extract"),
    Format(
        "word processor", (".doc", ".odt", ".rtf", ".pages"), PDF.reader, role="text", is_zip=True,
        extractor="read.extraction:refuse",
    ),
    RIS := Format("RIS", (".ris",), "read.ris:read", is_text=True, lists_columns=False, opening=r"TY  - "),
    RIS._replace(name="BibTeX", suffixes=(".bib", ".bibtex"), reader="read.bibtex:read", opening=r"@[A-Za-z]+\{"),
    RIS._replace(name="vCard", suffixes=(".vcf", ".vcard"), reader="read.vcard:read", opening=r"(?i)BEGIN:VCARD\b"),
    *(
        Format(name, suffixes, "read.file_format:refuse_records", is_text=True, opening=opening)
        for name, suffixes, opening in _RECORD_FORMATS
    ),
    Format("unsupported", (".numbers",), "read.file_format:refuse", is_zip=True),
    Format("unsupported", (".bz2", ".xz", ".zst", ".7z", ".tar"), "read.file_format:refuse"),
)  # fmt: skip
DATABASES = (SQLITE, DUCKDB)
MOVIELENS = Format("movielens", (), "read.movielens:read")
UNKNOWN = Format("unknown", ())
WRITABLE = {each.name: each for each in FORMATS if each.writer}


def format_of(suffix: str, head: bytes = b"") -> Format:
    """The format that a file's suffix or first bytes indicate."""
    suffix = suffix.lower()
    return next((each for each in FORMATS if suffix in each.suffixes or each.fits(head)), UNKNOWN)
