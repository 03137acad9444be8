"""An index's manifest: its settings, its roles, and what made its features."""

import hashlib
import unicodedata
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError, flag
from likewise.fields import fields_of
from likewise.fields.features import NEAR_WORDS, Embeddings, Features, RawValues, Thesaurus
from likewise.records.records import Records
from likewise.schema.roles import FieldSpec, Roles, parse_field
from likewise.settings import ROLES, Settings
from likewise.store.chunks import data_of, packed, unpacked
from likewise.store.container import Container
from likewise.text.counter import RULES_VERSION, TermCounter
from likewise.text.counts import Counts
from likewise.text.languages import language_of
from likewise.text.words import ICU_VERSION
from likewise.values.columns import find_column

# These belong to one run, not to the index.
_OF_A_RUN = ("threads", "device", "encoding", "delimiter", "sheet", "table", "sql")
# These say where to find something. What is found there is checked against the index's `made_by`.
_PLACES = ("vectors", "model")
_CHECKED = (*_PLACES, "revision", "passage_prompt")
_CHANGEABLE = (*_OF_A_RUN, *_CHECKED, "query_prompt", "kind", "entity")


def tokenizer_of(settings: Settings) -> str:
    """A description of all that decides which terms a text has."""
    stop_words = hashlib.sha256("\n".join(sorted(TermCounter(settings).stop_words)).encode()).hexdigest()[:8]
    return f"rules {RULES_VERSION}, ICU {ICU_VERSION}, Unicode {unicodedata.unidata_version}, stop {stop_words}"


def describe(container: Container, corpus: Corpus) -> dict[str, Any]:
    """The manifest of a corpus, but for its chunks."""
    options = {name: value for name, value in corpus.settings.given().items() if name not in _OF_A_RUN}
    for name in _PLACES:
        if not isinstance(place := options.pop(name, None), str):
            continue
        path = Path(place).expanduser()
        options[name] = str(path.resolve()) if path.exists() else place
    records = corpus.records
    learned: list[Any] = [*data_of(corpus, Embeddings).values(), *data_of(corpus, Thesaurus).values()]
    return {
        "settings": options,
        "roles": asdict(records.roles),
        "next_id": records.next_id,
        "tokenizer": tokenizer_of(corpus.settings),
        "made_by": next((own.made_by for own in learned if own.made_by), None),
        "widths": {name: own.rows.shape[1] for name, own in data_of(corpus, Embeddings).items()},
        "schema": {
            "ids": container.put(packed(records.ids.clear().to_frame("id"))),
            "records": container.put(packed(records.frame.clear())),
        },
    }


def template_of(container: Container, manifest: dict[str, Any], given: Settings) -> Corpus:
    """The corpus that the manifest describes, with no items."""
    saved = manifest["roles"]
    fields = tuple(FieldSpec(f["kind"], tuple(f["columns"]), f["weight"], f["scale"]) for f in saved["fields"])
    roles, settings = Roles(saved["id"], saved["title"], fields), Settings.of(manifest["settings"])
    ids, frame = (unpacked(container.get(manifest["schema"][name])) for name in ("ids", "records"))
    figures = [figure for field in fields for figure in (field.weight, field.scale) if figure is not None]
    sound = fields and all(field.kind in ROLES for field in fields) and all(0 <= n < np.inf for n in figures)
    if not sound or not set(roles.columns) <= set(frame.columns) or len(ids) or len(frame):
        raise ValueError("its roles make no sense")
    _refuse_contradictions(container.path, given, settings, roles, frame.columns)
    own = {name: value for name, value in given.given().items() if name in _CHANGEABLE}
    if given.model is not None and given.model != settings.model:
        own.setdefault("revision", None)  # the saved one is of another repository
    settings, made_by = replace(settings, **own), manifest["made_by"]
    features = {}
    for name, field in fields_of(fields, settings).items():
        empty = {
            Counts: Counts(pl.Series([], dtype=pl.String), sparse.csr_array((0, 0), dtype=np.int32)),
            Embeddings: Embeddings(np.zeros((0, manifest["widths"].get(name, 0)), np.float32), made_by),
            Thesaurus: Thesaurus(NEAR_WORDS.to_frame(), made_by),
            RawValues: RawValues(field.cells(frame)),
        }
        features[name] = Features(*(empty[kind] for kind in field.stores))
        if own.keys() & set(_CHECKED):
            field.check_source(features[name])
    return Corpus(Records(frame, ids["id"], roles, int(manifest["next_id"])), features, settings)


def _refuse_contradictions(path: Path, given: Settings, saved: Settings, roles: Roles, columns: list[str]) -> None:
    in_force = {
        "measure": saved.measure_name,
        "language": language_of(saved),
        "tf": saved.rules.tf,
        "idf": saved.rules.idf,
        "min_df": saved.min_df or 1,
        "ngrams": saved.ngram_range,
        "id": roles.id or "none",
        "title": roles.title,
        **dict(zip(("word_threshold", "word_exponent", "word_neighbors"), saved.word_rule, strict=True)),
        **{kind: sorted(field.spec for field in roles.fields if field.kind == kind) for kind in ROLES},
    }
    for name, value in given.given().items():
        if name in ROLES:
            value = sorted(parse_field(name, spec, columns).spec for spec in value)
        elif name in ("id", "title"):
            value = find_column(value, columns) or value
        elif name == "language":
            value = language_of(given)
        held = in_force.get(name, saved.given().get(name))
        if name not in _CHANGEABLE and value != held:
            raise LikewiseError(
                f"`{flag(name)}` contradicts the index {path}, which has {held or 'none'}. "
                "Leave it out, or create another index."
            )
