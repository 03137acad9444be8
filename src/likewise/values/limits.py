"""Limits on the size of input and results. docs/reference/formats.md lists these."""

from likewise.errors import LikewiseError

ITEM_CHARACTERS = 32_000_000
JSON_DEPTH = 100
JSON_CHARACTERS = 1_000_000_000
UNPACKED_BYTES = 64_000_000_000
# A compressed file that has grown past the first figure may have grown by the second at most. Prose grows by 3.
FREELY_UNPACKED_BYTES = 30_000_000
UNPACKED_RATIO = 250
# The same for the cells of a workbook or of Parquet, which store a repeated value once.
FREELY_REPEATED_BYTES = 100_000_000
REPEATED_RATIO = 2_000
# A sheet is read as a full grid. Past the first figure, it may have the second for each cell that holds something.
FREE_SHEET_CELLS = 5_000_000
SHEET_RATIO = 100
DOCUMENT_BYTES = 500_000_000  # of a Word or PDF file, packed or unpacked
DOCX_TAGS = 2_000_000
PDF_PAGES = 10_000
PDF_BYTES, PDF_MOST_BYTES = 200_000_000, 2_000_000_000  # of memory: for the smallest file, and for any
PDF_SECONDS, PDF_SECONDS_PER_MB = 10, 30  # of processor time

MATRIX_ITEMS = 20_000
HEAT_MAP_ITEMS = 2_000
TOPICS = 500
GRID_CELLS = 50_000_000
RESULT_ROWS = 100_000_000
RESULTS_PER_ITEM = 20  # up to this k, a result grows only in step with its source, and has no limit


def item_too_large(where: str) -> LikewiseError:
    """The error for one line, cell or file past the limit."""
    return LikewiseError(f"{where} is past the limit of {ITEM_CHARACTERS:,} characters for one item. Split it up.")


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    """Refuse what is more likely a decompression bomb than data."""
    if unpacked > min(UNPACKED_BYTES, max(FREELY_UNPACKED_BYTES, UNPACKED_RATIO * packed)):
        raise LikewiseError(
            f"{name} is past the limit on decompressed size: {UNPACKED_RATIO} times its own size, "
            f"or {UNPACKED_BYTES // 10**9} GB. If you trust it, unpack it first."
        )


def check_repeated(name: str, size: int, packed: int) -> None:
    """Refuse a table that stores a value once and uses it so often that it is more likely a bomb than data."""
    if size > max(FREELY_REPEATED_BYTES, REPEATED_RATIO * packed):
        raise LikewiseError(
            f"{name} is past the limit on decompressed size: its cells hold over {REPEATED_RATIO:,} times its own "
            "size. If you trust it, save it as CSV."
        )


def document_too_large(name: str, limit: str) -> LikewiseError:
    """The error for a Word or PDF file past a limit."""
    return LikewiseError(f"{name} is past the limit of {limit} for one document. Split it up, or save it as .txt.")


def check_document_unpacked(name: str, unpacked: int, packed: int) -> None:
    """Refuse a Word or PDF file that is more likely a decompression bomb than a document."""
    if unpacked > min(DOCUMENT_BYTES, max(FREELY_UNPACKED_BYTES, UNPACKED_RATIO * packed)):
        limit = f"{UNPACKED_RATIO} times its own size, or {DOCUMENT_BYTES // 10**6} MB"
        raise LikewiseError(f"{name} is past the limit on decompressed size: {limit}. Save it as .txt.")


def pdf_allowance(size: int) -> tuple[int, float]:
    """The bytes of memory and the seconds that reading a PDF of this many bytes may take."""
    return min(PDF_BYTES + UNPACKED_RATIO * size, PDF_MOST_BYTES), PDF_SECONDS + PDF_SECONDS_PER_MB * size / 1e6


def pdf_expands(name: str, allowance: str) -> LikewiseError:
    """The error for a PDF that takes more than its allowance."""
    return LikewiseError(
        f"{name} is past the limit on decompressed size: it takes more than {allowance} to read. Save it as .txt."
    )


def check_sheet(name: str, rows: int, columns: int, filled: int) -> None:
    """Refuse a sheet whose grid would take gigabytes for a few cells."""
    if rows * columns > max(FREE_SHEET_CELLS, SHEET_RATIO * filled):
        raise LikewiseError(
            f"{name} reaches to row {rows:,} and column {columns:,}, but is nearly all empty. "
            "Delete the stray cells far from the table (Ctrl+End goes to the last), or save the table as CSV."
        )
