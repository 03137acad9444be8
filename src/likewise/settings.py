"""The options that decide how a source becomes vectors, as one frozen object."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Any, NamedTuple

from likewise.errors import LikewiseError, flag
from likewise.keywords import as_tuple, checked, declared
from likewise.options import Comparing, Fields

LONGEST_NGRAM = 8
ROLES = tuple(declared(Fields))
SOURCE_COLUMNS = ("id", "title", "merge_by", "kind", "entity", *ROLES)  # the options that name columns of one source
_OPTIONS = declared(Comparing)
READING = ("encoding", "delimiter", "sheet", "table", "sql")
PER_TABLE = (*READING, "id", "title", "merge_by")  # the options of one value that two tables take as LEFT=RIGHT
# A query has = signs of its own. None of them is followed by SELECT or WITH, except in quotes.
_BETWEEN_QUERIES = re.compile(r"(?i)=(?=\s*(?:select|with)\s[^']*(?:'[^']*'[^']*)*$)")


class Rules(NamedTuple):
    """The defaults of likewise or of a preset. A preset's tokens are in `text.words`."""

    tf: str
    idf: str
    language: str = "none"
    # Whether likewise's own handling of text applies: no HTML, a weight for unseen words, light function words.
    own: bool = False
    # The cosine that a near word must pass, the power that it is raised to, and how many a word may have.
    near_words: tuple[float, float, int] = (0.45, 4.0, 30)


_RULES = {
    None: Rules("sublinear", "positive", "english", own=True),
    "sklearn": Rules("count", "smooth"),
    "gensim": Rules("count", "log2", near_words=(0.0, 2.0, 100)),
    "textbook": Rules("log10p1", "ln"),
}


@dataclass(frozen=True)
class Settings:
    """The checked values of `options.Comparing`. None, or an empty tuple, means that an option was not given."""

    id: str | None = None
    title: str | None = None
    fields: tuple[tuple[str, str], ...] = ()  # such as ("tags", "cast:0.5")
    merge_by: str | None = None
    kind: tuple[str, ...] = ()  # such as "born:date"
    entity: str | None = None
    measure: str | None = None
    vectors: Any = None  # a path, or a mapping from word to vector
    model: Any = None  # a repository, a folder, or an object with `encode`
    revision: str | None = None
    query_prompt: str | None = None
    passage_prompt: str | None = None
    word_threshold: float | None = None
    word_exponent: float | None = None
    word_neighbors: int | None = None
    language: str | None = None
    ngrams: tuple[int, int] | None = None
    stop_words: str | tuple[str, ...] | None = None
    min_df: int | None = None
    ignore: tuple[str, ...] = ()
    tf: str | None = None
    idf: str | None = None
    preset: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    table: str | None = None
    sql: str | None = None
    threads: int | None = None
    device: str | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Settings:
        """Check options as a user spells them, and bring each to one form."""
        values = checked(options, _OPTIONS)
        fields = tuple((role, str(spec)) for role in ROLES for spec in values.pop(role, ()))
        return cls(fields=fields, **{name: _normal_form(name, value) for name, value in values.items()})

    def given(self, without: Container[str] = ()) -> dict[str, Any]:
        """The options that were given, by name."""
        roles = {role: tuple(spec for own, spec in self.fields if own == role) for role in ROLES}
        values = {
            name: roles[name] if name in roles else getattr(self, name) for name in _OPTIONS if name not in without
        }
        return {name: value for name, value in values.items() if value is not None and value != ()}

    def for_reading(self, place: int, count: int = 2) -> Settings:
        """The settings that read one of `count` files, from 0. A value may be one for each: LEFT=RIGHT, or =RIGHT."""
        halves = {name: (getattr(self, name) or "").split("=") for name in READING}
        halves["sql"] = _BETWEEN_QUERIES.split(self.sql or "")
        own: dict[str, Any] = {
            name: both[place] or None for name, both in halves.items() if len(both) == count and any(both)
        }
        return replace(self, **own)

    def check_measure(self) -> None:
        """Refuse options that the measure would ignore."""
        for name in _unused_by(self.measure_name):
            if getattr(self, name) is not None:
                measures = " or ".join(f"`--measure {measure}`" for measure in _OPTIONS[name].only_for)
                raise LikewiseError(f"`{flag(name)}` has no effect without {measures}.")
        if self.vectors is not None and self.model is not None:
            raise LikewiseError("Give `--vectors` or `--model`, not both.")
        if self.revision and (self.vectors is not None or not isinstance(self.model, str | None)):
            raise LikewiseError("`--revision` is for a model from a Hub repository. Leave it out.")

    def with_measure(self, measure: str) -> Settings:
        """The same settings under another measure, without the options that it does not use."""
        measure = _OPTIONS["measure"].checked("measure", measure)
        unused: dict[str, Any] = dict.fromkeys(_unused_by(measure))
        if (measure == "chars") != (self.measure == "chars"):
            unused["ngrams"] = None
        return replace(self, measure=measure, **unused)

    @property
    def measure_name(self) -> str:
        """The measure in force."""
        return self.measure or "tfidf"

    @property
    def compares_spelling(self) -> bool:
        """Whether the measure compares how texts are spelled, and not what they mean."""
        return self.measure_name in ("tfidf", "chars")

    @property
    def rules(self) -> Rules:
        """The preset's rules, changed by the options that were given."""
        rules = _RULES[self.preset]
        return rules._replace(
            tf=self.tf or rules.tf, idf=self.idf or rules.idf, language=self.language or rules.language
        )

    @property
    def ngram_range(self) -> tuple[int, int]:
        """The shortest and longest n-gram."""
        return self.ngrams or ((3, 4) if self.measure == "chars" else (1, 1))

    @property
    def word_rule(self) -> tuple[float, float, int]:
        """`Rules.near_words`, changed by the options that were given."""
        threshold, exponent, count = self.rules.near_words
        given = threshold if self.word_threshold is None else self.word_threshold
        return given, self.word_exponent or exponent, self.word_neighbors or count


def _unused_by(measure: str) -> list[str]:
    return [name for name, option in _OPTIONS.items() if option.only_for and measure not in option.only_for]


def _normal_form(name: str, value: Any) -> Any:
    if name == "ignore":
        return tuple(map(_pattern_text, value))
    if name == "ngrams":
        return _ngram_range(value)
    if isinstance(value, PathLike):
        return fspath(value)
    if name == "vectors" and not isinstance(value, str):
        if not (isinstance(value, Mapping) or hasattr(value, "index_to_key")):
            raise LikewiseError("vectors must be a path, a mapping from word to vector, or gensim's KeyedVectors.")
        return value
    if name == "model" and not isinstance(value, str):
        if not callable(getattr(value, "encode", None)):
            raise LikewiseError("model must be a Hub repository, a folder, or an object with an encode method.")
        return value
    if name == "stop_words" and not isinstance(value, str):
        return tuple(sorted(map(str, as_tuple(value))))
    return str(value) if _OPTIONS[name].kind is str else value


def _pattern_text(pattern: Any) -> str:
    """A regular expression as text, which can be saved. The flags of a compiled one go in front, as in (?i)."""
    text, flags = getattr(pattern, "pattern", pattern), getattr(pattern, "flags", 0)
    if isinstance(text, bytes):
        raise LikewiseError(f"ignore takes patterns of text, not of bytes: {text!r}.")
    letters = "".join(letter for letter in "aimsx" if flags & re.RegexFlag[letter.upper()])
    prefix = f"(?{letters})" if letters else ""
    return prefix + str(text).removeprefix(prefix)


def _ngram_range(value: Any) -> tuple[int, int]:
    """2 means from 1 to 2; '2-3' and (2, 3) mean from 2 to 3."""
    parts = value.replace(",", "-").split("-") if isinstance(value, str) else [str(part) for part in as_tuple(value)]
    if len(parts) in (1, 2) and all(part.strip().isdecimal() for part in parts):
        least, most = (int(parts[0]) if len(parts) == 2 else 1), int(parts[-1])
        if 1 <= least <= most <= LONGEST_NGRAM:
            return least, most
    raise LikewiseError(
        f"`--ngrams` takes a length such as 2 or a range such as 2-3, up to {LONGEST_NGRAM}; not {value!r}."
    )
