"""The texts that are searched for passages: one column of each collection."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

import polars as pl

from likewise.alignment.boilerplate import DocumentCounts
from likewise.alignment.wording import Wording
from likewise.corpus.two_tables import naming_side, own_settings
from likewise.errors import LikewiseError
from likewise.fields import fields_of
from likewise.io.formats import LINES
from likewise.io.read.sources import is_path, read_table, read_text
from likewise.notices import counted, log
from likewise.records.merge_by import merged_rows
from likewise.records.records import Records
from likewise.schema.inference import settle_roles, with_language
from likewise.schema.roles import FieldSpec
from likewise.settings import Settings
from likewise.text.look_alikes import without_look_alikes
from likewise.values.frames import as_text

_COMMON_SHARE = 0.7
_LINE_OF_ITS_OWN = 150  # characters; shorter lines are those of a wrapped document


def read_texts(sources: Sequence[Any], settings: Settings) -> list[Records]:
    """One source or two, each with one field: its text. A source may be `Records` already."""
    if len(sources) == 1:
        sides = [_documents(sources[0], settings, 0)]
    else:
        sides = []
        for place, source in enumerate(sources):
            with naming_side(place):
                sides.append(_documents(_as_one_document(source, settings), settings, place))
    names = dict.fromkeys(side.roles.fields[0].name for side in sides)
    if not settings.fields and list(names) != ["text"]:
        log.warning("Using `--text %s`", shlex.quote("=".join(names)))
    return sides


def _as_one_document(source: Any, settings: Settings) -> Any:
    """Read a .txt file that is compared with another source as one document, unless all its lines are long."""
    if not (is_path(source) and Path(source).suffix.lower() in LINES.suffixes and Path(source).expanduser().is_file()):
        return source
    text = read_text(source, settings.encoding)
    lengths = [len(line.strip()) for line in text.strip().splitlines()]
    if len(lengths) > 1 and min(lengths) and median(lengths) >= _LINE_OF_ITS_OWN:
        log.warning("Each line of %s is read as an item. To read it as one document, put it in a folder.", source)
        return source
    return {"id": [Path(source).name], "text": [text]}


def _documents(source: Any, settings: Settings, place: int) -> Records:
    """Read one source, with one text field. Offsets need a single column, so of several it takes the longest."""
    if isinstance(source, Records):
        records, is_given = source, False
        if settings.fields:
            roles = settle_roles(source.frame, own_settings(settings, place, source.frame))
            records, is_given = replace(source, roles=replace(source.roles, fields=roles.fields)), True
    else:
        frame, is_given = read_table(source, settings.for_reading(place)), bool(settings.fields)
        if not frame.width:
            raise LikewiseError("There are no items.")
        roles = settle_roles(frame, own_settings(settings, place, frame))
        records = Records.of(merged_rows(frame, roles) if settings.merge_by else frame, roles)
    fields = records.roles.fields
    if is_given and [field.kind for field in fields] != ["text"]:
        raise LikewiseError("Passages are looked for in one text of each item. Name just that, with `--text`.")
    if not records.roles.texts:
        raise LikewiseError("Passages are looked for in a text, and no column is compared as one. Set `--text`.")
    longest = max(records.roles.texts, key=lambda name: as_text(records.column(name)).str.len_bytes().sum())
    return replace(
        records, roles=replace(records.roles, fields=fields if is_given else (FieldSpec("text", (longest,)),))
    )


def wording_of(sides: Sequence[Records], settings: Settings, templates: Sequence[str], common: float | None) -> Wording:
    """The wording of the sides' documents. What it leaves out is announced."""
    settings = settings.with_measure("tfidf") if settings.measure == "context" else settings  # no sentence is that long
    cells = [field.cells(side.frame) for side in sides for field in fields_of(side.roles.fields, settings).values()]
    texts = pl.concat([*cells, pl.Series(templates, dtype=pl.String)]).fill_null("")
    plain = without_look_alikes(texts)
    if (settled := with_language(settings, [plain])).language != settings.language:
        log.warning("Using `--language %s`", settled.language)
    sizes = DocumentCounts(len(sides[0]), len(sides[1]) if len(sides) > 1 else None)
    wording = Wording.of(texts, plain, sizes, settled, _COMMON_SHARE if common is None else common)
    sentences = wording.sentences
    is_searched = sentences.owners < sizes.searched
    if citing := len(set(sentences.owners[wording.is_reference & is_searched].tolist())):
        log.warning("In %s, left out a list of references.", counted(citing, "document"))
    is_left_out = wording.is_common & ~wording.is_reference & is_searched
    if is_left_out.any():
        cause = "a template or very many documents have" if templates else "very many documents have"
        example = " ".join(sentences.texts.filter(is_left_out).str.strip_chars().mode().sort()[0].split())
        example = example if len(example) <= 70 else example[:69].rsplit(" ", 1)[0] + "…"
        holders = counted(len(set(sentences.owners[is_left_out].tolist())), "document")
        log.warning("In %s, left out text that %s, such as %r.", holders, cause, example)
    if len(empty := (texts[: sizes.searched].str.strip_chars() == "").arg_true()):
        first = pl.concat([side.spelled_ids for side in sides])[empty[0]]
        log.warning("There is no text in %s, such as %s.", counted(len(empty), "item"), first)
    return wording
