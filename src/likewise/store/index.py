"""Save a corpus, load it, and change it in place."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from likewise.corpus.corpus import Corpus, check_numbers, columns_to_keep
from likewise.corpus.replacements import check_replacements
from likewise.errors import LikewiseError
from likewise.fields.features import Features
from likewise.io.write.permissions import permitted_mode
from likewise.io.write.writing import replacing
from likewise.notices import log
from likewise.records.records import check_known
from likewise.settings import Settings
from likewise.store import chunks
from likewise.store.container import FORMAT_VERSION, Container, damaged, transaction
from likewise.store.manifest import describe, template_of, tokenizer_of
from likewise.values.frames import as_text, stacked

# New items join the last chunk while it has fewer than this, so that many small changes leave few chunks.
_SMALL_CHUNK = 1000


class _State:
    """An index inside one transaction."""

    def __init__(self, container: Container, given: Settings) -> None:
        self.container = container
        with self._trusting_nothing():
            self.revision, self.manifest = container.manifest()
            self.template = template_of(container, self.manifest, given)
            self.entries: list[chunks.Entry] = list(self.manifest["chunks"])
            self.is_stale = self.manifest["tokenizer"] != tokenizer_of(self.template.settings)

    @contextmanager
    def _trusting_nothing(self) -> Iterator[None]:
        """Checksums catch accidents. This is for a file whose checksums are right and whose content is not."""
        try:
            yield
        except LikewiseError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, EOFError, RecursionError) as error:
            raise damaged(self.container.path, error) from None
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            raise damaged(self.container.path, "a table in it cannot be read") from None

    def each(self, read: Callable[..., Any], *arguments: Any) -> list[Any]:
        with self._trusting_nothing():
            return [read(self.container, entry, *arguments) for entry in self.entries]

    def chunk(self, entry: chunks.Entry) -> Corpus:
        with self._trusting_nothing():
            return chunks.read_chunk(self.container, entry, self.template)

    def write(self, corpus: Corpus) -> list[chunks.Entry]:
        return chunks.write_chunks(self.container, corpus)

    def corpus(self, keep: Collection[str] | None = None) -> Corpus:
        records = self.template.records
        kept = None if keep is None or self.is_stale else columns_to_keep(records.frame.columns, records.roles, keep)
        parts = self.each(chunks.read_chunk, self.template, kept) or [self.template]
        ids = stacked([part.records.ids.to_frame("id") for part in parts])["id"]
        if ids.n_unique() < len(ids):
            raise damaged(self.container.path, "an id is repeated")
        records = replace(records, frame=stacked([part.records.frame for part in parts]), ids=ids)
        if kept is not None:
            records = replace(records, dropped=frozenset(records.frame.columns) - kept)
        corpus = Corpus(records, Features.stacked([part.features for part in parts]), self.template.settings)
        if self.is_stale:
            log.warning(
                "The index was made with other word rules, so its words are counted again. A change saves them."
            )
            corpus = corpus.recounted()
        return corpus

    def begin_change(self) -> list[pl.Series]:
        """Each chunk's ids, as text."""
        if self.is_stale:
            self.entries = self.write(self.corpus())
        return [as_text(ids) for ids in self.each(chunks.read_ids)]

    def commit(self, entries: list[chunks.Entry], head: Corpus) -> None:
        self.entries = entries
        for field in head.records.roles.fields:
            if field.kind == "number" and entries:
                cells = stacked([column.to_frame() for column in self.each(chunks.read_column, field.name)])
                check_numbers(cells.to_series(), field)
        _write_manifest(self.container, head, entries)


def _write_manifest(container: Container, head: Corpus, entries: list[chunks.Entry]) -> None:
    manifest = describe(container, head) | {"chunks": entries}
    container.set_manifest(manifest, (d for entry in (manifest["schema"], *entries) for d in chunks.digests(entry)))


def save(corpus: Corpus, path: Path, overwrite: bool, sources: Iterable[str | Path] = ()) -> None:
    """Write a new index, which nobody can read who cannot read its `sources`."""
    if path.exists() and not overwrite:
        raise LikewiseError(f"{path} exists. To replace it, give `--force=True`.")
    corpus.check()
    in_place = False
    if path.is_file():
        with suppress(LikewiseError), transaction(path, "read") as container:
            container.check_pages()
            in_place = True
    if in_place:  # under the file's own lock, so that no other process's change or journal goes astray
        path.chmod(permitted_mode(path, sources))
        with transaction(path, "write") as container:
            _write_manifest(container, corpus, chunks.write_chunks(container, corpus))
        return
    with replacing(path, sources) as draft:
        try:
            with transaction(draft, "create") as container:
                _write_manifest(container, corpus, chunks.write_chunks(container, corpus))
        except LikewiseError as error:
            raise LikewiseError(str(error).replace(str(draft), str(path))) from None
        finally:
            Path(f"{draft}-journal").unlink(missing_ok=True)
        Path(f"{path.resolve()}-journal").unlink(missing_ok=True)  # an earlier file's would be played into this one


class Index:
    """A saved index. `given` holds the caller's options, which must agree with the file's."""

    def __init__(self, path: Path, given: Settings) -> None:
        self.path, self._given = path.absolute(), given

    @contextmanager
    def _state(self, mode: str) -> Iterator[_State]:
        with transaction(self.path, mode) as container:
            yield _State(container, self._given)

    def revision(self) -> str:
        """Differs between any two states."""
        with transaction(self.path, "read") as container:
            return container.manifest()[0]

    def load(self, keep: Collection[str] | None = None) -> tuple[str, Corpus]:
        """The current revision and its items."""
        with self._state("read") as state:
            return state.revision, state.corpus(keep)

    def add(self, source: Any, force: bool, renumber: bool) -> tuple[int, int]:
        """Returns how many items were new, and how many replaced others."""
        with self._state("write") as state:
            held, template = state.begin_change(), state.template
            if template.features.near is not None and state.entries:
                near = pl.concat(state.each(chunks.read_near)).unique("word")
                template = replace(template, features=replace(template.features, near=near))
            more = template.read_more(source, renumber)
            more = replace(more, records=template.records.followed_by(more.records))
            state.template = head = more.take(np.arange(0))
            added = more.records.spelled_ids
            is_new = ~added.is_in(pl.concat([*held, added.clear()]).implode()).to_numpy()
            last_has_room = bool(held) and len(held[-1]) < _SMALL_CHUNK
            shares = [added.is_in(ids.implode()).to_numpy() for ids in held]
            touched = [entry for entry, share in zip(state.entries, shares, strict=True) if share.any()]
            if touched and not force:
                check_replacements(state.chunk(touched[0]), more)
            if last_has_room:
                shares[-1] = shares[-1] | is_new
            entries = []
            for entry, share in zip(state.entries, map(np.flatnonzero, shares), strict=True):
                entries += state.write(state.chunk(entry).updated(more.take(share))) if len(share) else [entry]
            if not last_has_room:
                entries += state.write(more.take(np.flatnonzero(is_new)))
            state.commit(entries, head)
        return int(is_new.sum()), len(more) - int(is_new.sum())

    def remove(self, ids: pl.Series) -> None:
        """All the ids must be there."""
        with self._state("write") as state:
            held = state.begin_change()
            check_known(ids, pl.concat([*held, ids.clear()]))
            entries = []
            for entry, own in zip(state.entries, held, strict=True):
                stays = (~own.is_in(ids.implode())).arg_true().to_numpy()
                entries += state.write(state.chunk(entry).take(stays)) if len(stays) < len(own) else [entry]
            state.commit(entries, state.template)

    def info(self) -> dict[str, Any]:
        """What the index is, without loading its items."""
        with self._state("read") as state:
            manifest, records = state.manifest, state.template.records
            settings = {
                k: v for k, v in manifest["settings"].items() if k not in ("id", "title", "text", "tags", "number")
            }
            return {
                "items": sum(state.each(lambda _, entry: int(entry["size"]))),
                "roles": records.roles.as_options(),
                "columns": records.frame.columns,
                **({"measure": "tfidf"} | settings),
                **{key: manifest[key] for key in ("tokenizer", "made_by") if manifest[key]},
                "format_version": FORMAT_VERSION,
                "bytes": self.path.stat().st_size,
            }

    def check(self) -> int:
        """Verify every page, checksum and array, and that the counts are the records'. Returns the number of items."""
        with self._state("read") as state:
            state.container.check_pages()
            corpus = state.corpus()
        corpus.check()
        for name, counts in corpus.recounted().features.counts.items():
            if not counts.equals(corpus.features.counts[name]):
                raise damaged(self.path, f"the counts of {name!r} are not those of its records")
        return len(corpus)
