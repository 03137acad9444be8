"""Send results where -o and --format say."""

import io
import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from likewise.cli.terminal import harmless, print_table
from likewise.errors import LikewiseError, unknown
from likewise.io.formats import WRITABLE, call

if TYPE_CHECKING:
    import polars as pl

_FORMATS = ("table", *(name for name, each in WRITABLE.items() if each.is_text), "keyed")


class _Harmless(io.BytesIO):
    """Standard output as a byte stream, for CSV or JSON that goes to a terminal."""

    def write(self, data: Any) -> int:
        return sys.stdout.write(harmless(data.decode()))


class Output:
    """Where a result goes. Create it before the work starts, so that a mistake in -o is reported at once."""

    def __init__(self, options: dict[str, Any], inputs: Sequence[str | None], also: Sequence[str] = ()) -> None:
        name, form = options.get("output"), options.get("format")
        if form is not None and form.lower() not in _FORMATS:
            raise unknown("--format", form, _FORMATS)
        self.path = None if name in (None, "-") else Path(name).expanduser()
        self.form: str = (form or ("table" if sys.stdout.isatty() else "csv")).lower()
        self.is_chosen = form is not None or self.path is not None
        self.is_terminal = self.path is None and sys.stdout.isatty()
        self._inputs = [file for file in inputs if file]
        if self.path is not None:
            from likewise.store.container import is_index

            if self.path.suffix == ".likewise" or is_index(self.path):
                raise LikewiseError(
                    f"-o {name} names a saved index, which no result may overwrite. Choose another name."
                )
            forms = {suffix: each.name for each in WRITABLE.values() for suffix in each.suffixes}
            forms |= {suffix: suffix[1:] for suffix in also}
            by_suffix = forms.get(self.path.suffix.lower())
            if form is None and by_suffix is None:
                raise LikewiseError(f"-o {name} has no known extension. End it in one of: {', '.join(forms)}.")
            if form is not None and (
                self.form == "table" or by_suffix not in (None, self.form.replace("keyed", "json"))
            ):
                raise LikewiseError(f"--format {form} does not go with -o {name}. Leave --format out.")
            self.form = self.form if form else by_suffix or self.form
            check_target(self.path, self._inputs)

    def check_rows(self, count: int) -> None:
        """Refuse a result too long for the format. Call it before the work, where the count is known."""
        if self.form in WRITABLE:
            WRITABLE[self.form].check_rows(count)

    def check_header(self, ids: Sequence[Any]) -> None:
        """Refuse ids that a spreadsheet would run as formulas, if they are to be the header of a CSV file."""
        import polars as pl

        from likewise.io.write.writing import check_ids

        if self.form in ("csv", "tsv"):
            check_ids(pl.Series(map(str, ids), dtype=pl.String))

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        """A stream to standard output, or to a file that is replaced only once it is complete."""
        from likewise.io.write.writing import replacing

        if self.path is None:
            yield _Harmless() if self.is_terminal else sys.stdout.buffer
        else:
            with replacing(self.path, self._inputs) as draft, draft.open("wb") as stream:
                yield stream

    def write(
        self, frames: "pl.DataFrame | Iterable[pl.DataFrame]", guard: bool = True, keys: Sequence[Any] = ()
    ) -> None:
        """Write a table, whole or in batches. Keyed JSON has a list for each of `keys`, even an empty one."""
        import polars as pl

        from likewise.io.write.writing import write_keyed

        batches = [frames] if isinstance(frames, pl.DataFrame) else frames
        if self.form == "table":
            print_table(batches)
        elif self.form == "keyed":
            with self.stream() as stream:
                write_keyed(pl.concat(batches), keys, stream)
        else:
            with self.stream() as stream:
                call(WRITABLE[self.form].writer, batches, stream, guard)


def check_target(path: Path, inputs: Iterable[str | None]) -> None:
    """Refuse to write over an input or a person's answers, into a source, or where no file can be made."""
    if path.is_dir():
        raise LikewiseError(f"-o {path} is a folder. Name a file.")
    if not path.parent.is_dir():
        raise LikewiseError(f"-o {path}: there is no folder {str(path.parent)!r}. Make it first.")
    from likewise.io.read.databases.files import check_not_database
    from likewise.io.read.folders import table_files, would_be_read

    sources = [name for name in inputs if name]
    for name in [file for each in sources for file in table_files(each) or [each]] if path.exists() else []:
        try:
            read = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).expanduser().stat()
        except (OSError, ValueError):
            continue  # it is not a file, or its reader will report the error
        if os.path.samestat(read, path.stat()):
            raise LikewiseError(f"-o {path} would overwrite an input. Choose another name.")
    check_not_database(path)
    for name in sources:
        if would_be_read(path, name):
            outcome = "overwrite a file" if path.exists() else "be read next time as part"
            raise LikewiseError(f"-o {path} would {outcome} of the source {name}. Write it somewhere else.")
    if path.is_file():
        from likewise.pairs.labels import holds_answers

        if holds_answers(path):
            raise LikewiseError(
                f"-o {path} holds answers, which no result may overwrite. Choose another name. "
                f"To review further pairs, also give `--decisions {shlex.quote(str(path))}`."
            )
