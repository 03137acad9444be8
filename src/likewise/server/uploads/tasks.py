"""What a job can be asked to do, and which files it takes."""

from pathlib import Path
from typing import Literal, NamedTuple

import likewise
from likewise.errors import LikewiseError
from likewise.io.formats import DATABASES, FORMATS, format_of

TaskName = Literal["clean", "match", "passages", "explore"]
_DOCUMENTS = tuple(suffix for each in FORMATS if each.role == "document" for suffix in each.suffixes)
_TABLES = (
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"),
    *(".json", ".jsonl", ".ndjson", ".parquet", ".txt", ".ris", ".bib", ".vcf"),
)
# A wheel has the examples in the package, and a clone has them beside src.
_EXAMPLES = [Path(likewise.__file__).parents[up] / "examples" for up in (0, 2)]


class Task(NamedTuple):
    """`example` has patterns for files among the examples."""

    fewest: int
    most: int
    suffixes: tuple[str, ...]
    wanted: str
    example: tuple[str, ...]

    def check_name(self, name: str) -> None:
        """Refuse a file that its name shows to be of another kind. A table may be compressed."""
        plain = name.lower().removesuffix(".gz") if self.suffixes is _TABLES else name.lower()
        if Path(plain).suffix not in self.suffixes:
            raise LikewiseError(f"{name} is not {self.wanted}.")

    def example_files(self) -> list[Path]:
        """The files of the example, in order."""
        folder = next(filter(Path.is_dir, _EXAMPLES))
        return [file for pattern in self.example for file in sorted(folder.glob(pattern))]


_A_TABLE = "a table. Choose an Excel, CSV, JSON or Parquet file"
TASKS: dict[TaskName, Task] = {
    "clean": Task(1, 20, _TABLES, _A_TABLE, ("exports/*.csv",)),
    "match": Task(2, 2, _TABLES, _A_TABLE, ("invoices.csv", "suppliers.csv")),
    "passages": Task(2, 2000, _DOCUMENTS, "a document. Choose a Word (.docx), PDF or text file", ("essays/*.txt",)),
    "explore": Task(1, 1, _TABLES, _A_TABLE, ("films.csv",)),
}


def check_content(name: str, head: bytes) -> None:
    """Refuse a database or a saved index under any name, since either can name other files of this machine."""
    if not head:
        raise LikewiseError(f"{name} is empty.")
    if format_of("", head) in DATABASES:
        raise LikewiseError(f"{name} is a database or a saved index. Export its table as CSV or Excel.")
