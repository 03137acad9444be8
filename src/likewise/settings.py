"""The options that decide how a source becomes vectors, as one frozen object."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any

from likewise.errors import LikewiseError, unknown

MEASURES = ("tfidf", "chars", "soft", "semantic")
TF = ("sublinear", "count", "binary", "log10p1")
IDF = ("positive", "none", "ln", "log2", "log10", "ln+1", "smooth")
# Each preset's tf and idf. Its tokens are in `text.words`.
PRESETS = {"sklearn": ("count", "smooth"), "gensim": ("count", "log2"), "textbook": ("log10p1", "ln")}
LONGEST_NGRAM = 8
_ONLY_FOR = {"model": ("semantic", "soft")} | dict.fromkeys(
    ("vectors", "word_threshold", "word_exponent", "word_neighbors"), ("soft",)
)


@dataclass(frozen=True)
class Settings:
    """Every option of a `Collection`. None, or an empty tuple, means that it was not given."""

    id: str | None = None
    title: str | None = None
    text: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    number: tuple[str, ...] = ()
    merge_by: str | None = None
    measure: str | None = None
    vectors: Any = None  # a path, or a mapping from word to vector
    model: str | None = None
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
    threads: int | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Settings:
        """Check options as a user spells them, and bring each to one form."""
        names = [field.name for field in fields(cls)]
        for name in options:
            if name not in names:
                raise unknown("option", name, names)
        given = {name: value for name, value in options.items() if value is not None}
        return cls(**{name: _normal_form(name, value) for name, value in given.items()})

    def check_measure(self) -> None:
        """Refuse options that the measure would ignore."""
        for name, measures in _ONLY_FOR.items():
            if getattr(self, name) is not None and self.measure not in measures:
                raise LikewiseError(f"{flag(name)} has no effect without `--measure {' or '.join(measures)}`.")
        if self.vectors is not None and self.model:
            raise LikewiseError("Give `--vectors` or `--model`, not both.")

    def given(self) -> dict[str, Any]:
        """The options that were given, by name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None and value != ()}

    @property
    def ngram_range(self) -> tuple[int, int]:
        """The shortest and longest run that is counted."""
        return self.ngrams or ((3, 4) if self.measure == "chars" else (1, 1))

    def with_measure(self, measure: str) -> Settings:
        """The same under another measure, without the options that it has no use for."""
        measure = _normal_form("measure", measure)
        unused: dict[str, Any] = {name: None for name, measures in _ONLY_FOR.items() if measure not in measures}
        if (measure == "chars") != (self.measure == "chars"):
            unused["ngrams"] = None
        return replace(self, measure=measure, **unused)

    @property
    def word_rule(self) -> tuple[float, float, int]:
        """The cosine that a near word must pass, the power that it is raised to, and how many a word may have."""
        threshold, exponent, count = (0.0, 2.0, 100) if self.preset == "gensim" else (0.45, 4.0, 30)
        given = threshold if self.word_threshold is None else self.word_threshold
        return given, self.word_exponent or exponent, self.word_neighbors or count

    @property
    def tf_formula(self) -> str:
        """The tf in force."""
        return self.tf or (PRESETS[self.preset][0] if self.preset else TF[0])

    @property
    def idf_formula(self) -> str:
        """The idf in force."""
        return self.idf or (PRESETS[self.preset][1] if self.preset else IDF[0])


def flag(name: str) -> str:
    """An option's name on the command line."""
    return "--" + name.replace("_", "-")


def as_tuple(value: Any) -> tuple[Any, ...]:
    """An option that takes one value or several."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else (value,)


def check_cut(k: int | None, min_score: float | None) -> None:
    """Refuse a k or a minimum score that means nothing."""
    if k is not None:
        _whole("k", k)
    if min_score is not None and not (isinstance(min_score, Real) and math.isfinite(min_score)):
        raise LikewiseError(f"The minimum score must be a number, not {min_score!r}.")


def recall_goal(approximate: bool, recall: float | None, cluster: Any = None) -> float | None:
    """The recall to reach, or None for an exact search."""
    if recall is not None and not approximate:
        raise LikewiseError("`--recall` has no effect without `--approximate`.")
    if approximate and cluster is not None:
        raise LikewiseError("A cluster searches exactly. Give `--approximate` or `--cluster`, not both.")
    return within("`--recall`", 0.95 if recall is None else recall, 0.1, 1) if approximate else None


def keep_column(keep: str | None) -> list[str]:
    """The column that `--keep` names, if it names one."""
    return [] if keep is None or keep in ("first", "last") else [keep]


def check_scratch(scratch: str | None, cluster: Any) -> None:
    """Refuse a shared folder that nothing would use."""
    if scratch and cluster is None:
        raise LikewiseError("`--scratch` has no effect without `--cluster`.")


def within(name: str, value: Any, least: float, most: float) -> float:
    """The value, if it is a number in the range."""
    if not (isinstance(value, Real) and least <= float(value) <= most):
        raise LikewiseError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}.")
    return float(value)


def _whole(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or value < 1:
        raise LikewiseError(f"{name} must be a whole number from 1 up, not {value!r}.")
    return int(value)


def _normal_form(name: str, value: Any) -> Any:
    choices = {"measure": MEASURES, "tf": TF, "idf": IDF, "preset": tuple(PRESETS)}
    if name in choices:
        if str(value).lower() not in choices[name]:
            raise unknown(flag(name), value, choices[name])
        return str(value).lower()
    if name in ("text", "tags", "number") and isinstance(value, Mapping):
        return tuple(f"{column}:{weight}" for column, weight in value.items())
    if name in ("text", "tags", "number"):
        return tuple(map(str, as_tuple(value)))
    if name == "ignore":
        return tuple(map(_pattern_text, as_tuple(value)))
    if name == "word_threshold":
        return within(flag(name), value, 0, 1)
    if name == "word_exponent":
        return within(flag(name), value, 0.01, 100)
    if name == "vectors" and not isinstance(value, str | PathLike):
        if not (isinstance(value, Mapping) or hasattr(value, "index_to_key")):
            raise LikewiseError("vectors must be a path, a mapping from word to vector, or gensim's KeyedVectors.")
        return value
    if name in ("min_df", "threads", "word_neighbors"):
        return _whole(flag(name), value)
    if name == "ngrams":
        return _ngram_range(value)
    if isinstance(value, PathLike):
        return fspath(value)
    if name == "stop_words" and not isinstance(value, str):
        return tuple(sorted(map(str, as_tuple(value))))
    return str(value)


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
