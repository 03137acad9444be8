"""Save a corpus, load it, and change it in place."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from likewise.corpus.changes import Renumbering, Segments
from likewise.corpus.corpus import Corpus, stacked_features
from likewise.corpus.item_weights import ItemWeights
from likewise.corpus.reading import columns_to_hold
from likewise.errors import LikewiseError
from likewise.fields.features import Features, RawValues, Thesaurus
from likewise.io.read.outlines import Outline
from likewise.io.write.permissions import permitted_mode
from likewise.io.write.writing import replacing
from likewise.notices import log
from likewise.settings import ROLES, Settings
from likewise.store import chunks
from likewise.store.container import FORMAT_VERSION, Container, damaged, transaction
from likewise.store.fingerprints import read_fingerprints, write_fingerprints
from likewise.store.item_weights import item_weights_renamed, read_item_weights, write_item_weights
from likewise.store.manifest import describe, template_of, tokenizer_of
from likewise.store.outlines import read_outlines, write_outlines
from likewise.text.counts import Counts
from likewise.values.frames import as_text, stacked

# New items join the last chunk while it has fewer than this, so that many small changes leave few chunks.
_SMALL_CHUNK = 1000


class Loaded(NamedTuple):
    """The items of one revision of an index, and whether it has a model of ratings."""

    revision: str
    corpus: Corpus
    has_learned: bool


class _State(Segments):
    """An index inside one transaction. Each chunk is a segment."""

    def __init__(self, container: Container, given: Settings) -> None:
        self.container = container
        with self._trusting_nothing():
            self.revision, self.manifest = container.manifest()
            self.template = template_of(container, self.manifest, given)
            self.entries: list[chunks.Entry] = list(self.manifest["chunks"])
            self.taste: chunks.Entry | None = self.manifest.get("taste")
            self.documents: str | None = self.manifest.get("documents")
            self.outlined: str | None = self.manifest.get("outlines")
            self.is_stale = self.manifest["tokenizer"] != tokenizer_of(self.template.settings)
            self.last_has_room = bool(self.entries) and self.entries[-1]["size"] < _SMALL_CHUNK

    @contextmanager
    def _trusting_nothing(self) -> Iterator[None]:
        """Report a file as damaged if its checksums are right but its content makes no sense."""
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

    def corpus(self, columns: Collection[str] | None = None) -> Corpus:
        records, settings, held = self.template.records, self.template.settings, None
        if columns is not None and not self.is_stale:
            held = columns_to_hold(records.frame.columns, records.roles, settings, columns)
        parts = self.each(chunks.read_chunk, self.template, held) or [self.template]
        ids = stacked([part.records.ids.to_frame("id") for part in parts])["id"]
        if ids.n_unique() < len(ids):
            raise damaged(self.container.path, "an id is repeated")
        records = replace(records, frame=stacked([part.records.frame for part in parts]), ids=ids).holding(held)
        corpus = Corpus(
            records, stacked_features([part.features for part in parts]), settings, outlines=self.outlines()
        )
        if not self.is_stale:
            return corpus
        log.warning("The index was made with other word rules, so its words are counted again. A change saves them.")
        return corpus.recounted()

    def learned(self) -> ItemWeights | None:
        with self._trusting_nothing():
            return read_item_weights(self.container, self.taste) if self.taste else None

    def write_manifest(self, head: Corpus, renumbering: Renumbering | None = None) -> None:
        if self.taste:
            ids = pl.concat([pl.Series([], dtype=pl.String), *self.ids()])
            with self._trusting_nothing():
                self.taste = item_weights_renamed(self.container, self.taste, *(renumbering or (ids, ids)))
        if head.fingerprints is not None:
            self.documents = write_fingerprints(self.container, head.fingerprints)
        if head.outlines is not None:
            self.outlined = write_outlines(self.container, head.outlines)
        _write_manifest(
            self.container, head, self.entries, taste=self.taste, documents=self.documents, outlines=self.outlined
        )

    def fingerprints(self) -> Mapping[str, str]:
        with self._trusting_nothing():
            return read_fingerprints(self.container, self.documents) if self.documents else {}

    def outlines(self) -> Mapping[str, Outline]:
        with self._trusting_nothing():
            return read_outlines(self.container, self.outlined) if self.outlined else {}

    def head(self) -> Corpus:
        return self.template

    def ids(self) -> list[pl.Series]:
        return [as_text(ids) for ids in self.each(chunks.read_ids)]

    def load(self, run: int) -> Corpus:
        with self._trusting_nothing():
            return chunks.read_chunk(self.container, self.entries[run], self.template)

    def commit(self, runs: Sequence[int | Corpus], head: Corpus, renumbering: Renumbering | None = None) -> None:
        written = (
            [self.entries[run]] if isinstance(run, int) else chunks.write_chunks(self.container, run) for run in runs
        )
        self.entries = [entry for entries in written for entry in entries]
        for field in head.fields.values():
            if RawValues in field.stores and self.entries:
                columns = zip(*(self.each(chunks.read_column, name) for name in field.spec.columns), strict=True)
                field.check(field.extract(field.cells(stacked([pl.DataFrame(list(own)) for own in columns])), None))
        self.write_manifest(head, renumbering)


def _write_manifest(container: Container, head: Corpus, entries: list[chunks.Entry], **optional: Any) -> None:
    manifest = describe(container, head) | {"chunks": entries} | {key: part for key, part in optional.items() if part}
    parts = manifest["schema"], *optional.values(), *entries
    container.set_manifest(manifest, (digest for part in parts for digest in chunks.digests(part)))


def _write_whole(container: Container, corpus: Corpus, learned: ItemWeights | None) -> None:
    taste = None if learned is None else write_item_weights(container, learned.among(corpus.records.spelled_ids))
    documents = write_fingerprints(container, corpus.fingerprints or {})
    entries, outlines = chunks.write_chunks(container, corpus), write_outlines(container, corpus.outlines or {})
    _write_manifest(container, corpus, entries, taste=taste, documents=documents, outlines=outlines)


def save(
    corpus: Corpus, path: Path, overwrite: bool, sources: Iterable[str | Path] = (), learned: ItemWeights | None = None
) -> None:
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
            _write_whole(container, corpus, learned)
        return
    with replacing(path, sources) as draft:
        try:
            with transaction(draft, "create", name=path) as container:
                _write_whole(container, corpus, learned)
        finally:
            Path(f"{draft}-journal").unlink(missing_ok=True)
        Path(f"{path.resolve()}-journal").unlink(missing_ok=True)  # an earlier file's would be played into this one


class Index:
    """A saved index. `given` holds the caller's options, which must agree with the file's."""

    def __init__(self, path: Path, given: Settings) -> None:
        self.renumbers = given.id == "none"  # here that means: give added rows new ids
        self.path, self._given = path.absolute(), replace(given, id=None) if self.renumbers else given

    @contextmanager
    def _state(self, mode: str) -> Iterator[_State]:
        with transaction(self.path, mode) as container:
            yield _State(container, self._given)

    def revision(self) -> str:
        """A value that differs between any two states of the file."""
        with transaction(self.path, "read") as container:
            return container.manifest()[0]

    def load(self, columns: Collection[str] | None = None) -> Loaded:
        """The current revision and its items. If `columns` are given, only those are held."""
        with self._state("read") as state:
            return Loaded(state.revision, state.corpus(columns), bool(state.taste))

    def learned(self) -> ItemWeights | None:
        """The current model of ratings, if any."""
        with self._state("read") as state:
            return state.learned()

    def learn(self, learned: ItemWeights) -> None:
        """Store a model of ratings in place of any other."""
        with self.editing() as state:
            state.taste = write_item_weights(state.container, learned)
            state.write_manifest(state.template)

    def template(self) -> Corpus:
        """The corpus with no items, but with the near words of all."""
        with self._state("read") as state:
            features = dict(state.template.features)
            for name, empty in chunks.data_of(state.template, Thesaurus).items():
                tables = [empty._replace(table=table) for table in state.each(chunks.read_near)]
                features[name] = Features(*features[name], Thesaurus.stacked([empty, *tables]))
            return replace(state.template, features=features)

    @contextmanager
    def editing(self) -> Iterator[_State]:
        """The chunks, inside a write transaction. Counts by other word rules are first made again."""
        with self._state("write") as state:
            if state.is_stale:
                state.entries = chunks.write_chunks(state.container, state.corpus())
            yield state

    def info(self) -> dict[str, Any]:
        """The index's size and settings. Its items are not loaded."""
        with self._state("read") as state:
            manifest, records = state.manifest, state.template.records
            settings = {k: v for k, v in manifest["settings"].items() if k not in ("id", "title", *ROLES)}
            return {
                "items": sum(state.each(lambda _, entry: int(entry["size"]))),
                "roles": records.roles.as_options(),
                "columns": records.frame.columns,
                **({"measure": "tfidf"} | settings),
                **{key: manifest[key] for key in ("tokenizer", "made_by") if manifest[key]},
                **({"learned_ratings": True} if state.taste else {}),
                "format_version": FORMAT_VERSION,
                "bytes": self.path.stat().st_size,
            }

    def check(self) -> int:
        """Verify every page, checksum and array, and that the counts are the records'. Returns the number of items."""
        with self._state("read") as state:
            state.container.check_pages()
            corpus, *_ = state.corpus(), state.learned(), state.fingerprints()
        corpus.check()
        for name, counts in chunks.data_of(corpus.recounted(), Counts).items():
            if not counts.equals(corpus.features[name][Counts]):
                raise damaged(self.path, f"the counts of {name!r} are not those of its records")
        return len(corpus)
