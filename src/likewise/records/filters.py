"""`--where`: a small language of conditions. It can name columns and literals, and nothing else."""

from difflib import get_close_matches
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from lark import Lark, Token, Transformer, UnexpectedInput, v_args
from lark.exceptions import VisitError

from likewise.arrays import Array, starts_of
from likewise.errors import LikewiseError, UnknownNameError, did_you_mean
from likewise.notices import log
from likewise.records.record_table import RecordTable
from likewise.schema import headers
from likewise.values.columns import name_words
from likewise.values.dates import check_comparable
from likewise.values.frames import as_text
from likewise.values.numbers import read_numbers
from likewise.values.tags import tag_lists

_GRAMMAR = r"""
?start: any
?any: all (_OR all)*
?all: test (_AND test)*
?test: _NOT test -> negated
     | "(" any ")"
     | column COMPARISON value -> compared
     | column _IN values -> among
     | column _NOT _IN values -> not_among
     | column _HAS value -> has
     | column _CONTAINS value -> contains
     | column _IS _EMPTY -> empty
     | column _IS _NOT _EMPTY -> filled
values: ("(" | "[") value ("," value)* (")" | "]")
column: NAME | QUOTED_NAME | STRING
?value: NUMBER | STRING | TRUTH
_OR: /or\b/i
_AND: /and\b/i
_NOT.2: /not\b/i
_IN: /in\b/i
_HAS: /has\b/i
_CONTAINS: /contains\b/i
_IS: /is\b/i
_EMPTY: /(empty|null)\b/i
TRUTH: /(true|false)\b/i
COMPARISON: /<=|>=|==|!=|<>|=|<|>/
NAME: /[^\W\d]\w*/
QUOTED_NAME: /`[^`]+`/
STRING: /'([^']|'')*'|"([^"]|"")*"/
NUMBER: /[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?/i
%ignore /\s+/
"""
_LONGEST = 10_000
_EQUALS = ("=", "==")
_ORDERINGS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _text(token: Token) -> str:
    quote = token[0]
    return token[1:-1].replace(quote * 2, quote) if quote in "'\"`" else str(token)


def _spelled(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _akin(name: str, columns: list[str]) -> list[str]:
    """The columns whose names hold a word like this name, or else a word for the same thing."""
    known = {word for column in columns for word in name_words(column)}
    alike = set(get_close_matches(name.lower(), known, cutoff=0.75))
    words = alike or {word for kin in headers.SYNONYM_WORDS if name.lower() in kin for word in kin}
    return [column for column in columns if words.intersection(name_words(column))]


class _InvertedIndex:
    """For each value of a column, in lower case, the rows that hold it."""

    def __init__(self, lists: pl.Series) -> None:
        pairs = lists.to_frame("value").with_row_index("row").explode("value").drop_nulls()
        value = pl.col("value").str.strip_chars()
        groups = pairs.group_by(value.str.to_lowercase()).agg("row", spelling=value.first())
        self.spellings = groups["spelling"]
        self.places = {value: place for place, value in enumerate(groups["value"].to_list())}
        self._starts, self._rows = starts_of(groups["row"].list.len().to_numpy()), groups["row"].explode().to_numpy()
        self._size = len(lists)

    def mask(self, value: str) -> Array:
        mask = np.zeros(self._size, bool)
        if (place := self.places.get(value.strip().lower())) is not None:
            mask[self._rows[self._starts[place] : self._starts[place + 1]]] = True
        return mask


def _absent(value: str, name: str, index: _InvertedIndex) -> str:
    return f"No item has {value!r} among its {name}.{did_you_mean(value, index.spellings)}"


@v_args(inline=True)
class Filters(Transformer[Token, Array]):
    """Evaluates conditions on one set of records. Each rule of the grammar is a method, and gives a mask of rows."""

    def __init__(self, records: RecordTable) -> None:
        super().__init__(visit_tokens=False)
        self._records = records
        self._tags = cache(lambda name: _InvertedIndex(tag_lists(records.column(name))))
        self._cells = cache(
            lambda name: _InvertedIndex(as_text(records.column(name)).reshape((len(records), 1)).arr.to_list())
        )
        self._filled = cache(lambda name: ~as_text(records.column(name)).fill_null("").str.contains(r"^\s*(\[\])?\s*$"))

    def passing(self, condition: str) -> Array:
        """Which rows meet the condition."""
        if not isinstance(condition, str):
            raise LikewiseError(f'where takes a string such as "year >= 1990", not {type(condition).__name__}.')
        if not condition.strip():
            return np.ones(len(self._records), bool)
        try:
            if len(condition) > _LONGEST:
                raise RecursionError
            return self.transform(_parser().parse(condition))
        except UnexpectedInput as error:
            if meant := self._test_for_tag(condition.strip("'\" ")):
                raise LikewiseError(f"`--where` needs a column and a test. Did you mean {meant}?") from None
            rest = "" if getattr(error, "token", None) == "" else condition[error.pos_in_stream :]
            raise LikewiseError(
                f"`--where` cannot be read at {repr(rest[:30]) if rest else 'its end'}. Put text in quotes, and a "
                f"column with spaces in backticks: {self._example()}"
            ) from None
        except (RecursionError, VisitError) as error:
            cause = getattr(error, "orig_exc", error)
            if isinstance(cause, RecursionError):
                raise LikewiseError(f"`--where` is nested too deeply, or past {_LONGEST:,} characters.") from None
            raise cause from None

    def notices(self, condition: str) -> list[str]:
        """A sentence for each tag or text that a valid condition asks for and no item has, with the near ones."""
        said = []
        for test in _parser().parse(condition).iter_subtrees_topdown() if condition.strip() else ():
            if test.data == "has" or test.data == "among" or (test.data == "compared" and test.children[1] in _EQUALS):
                name = str(self.transform(test.children[0]))
                index = (self._tags if test.data == "has" else self._cells)(name)
                for token in test.scan_values(lambda token: token.type == "STRING"):
                    if (text := _text(token)) != name and not index.mask(text).any():
                        said.append(_absent(text, name, index))
        return said

    def _example(self) -> str:
        """A condition that these records accept: a number's or a date's, and a tag's, as far as there are such."""
        tests: dict[str, str] = {}
        kept = [name for name in self._records.frame.columns if name not in self._records.dropped]
        for field in self._records.roles.fields:
            if (name := field.columns[0]) not in kept or field.kind in tests:
                continue
            if field.kind == "number":
                values, are_dates = self._records.numbers(name)
                for value in values[~np.isnan(values)][:1]:
                    least = f"'{np.datetime64(int(value), 'D')}'" if are_dates else f"{value:g}"
                    tests[field.kind] = f"{_spelled(name)} >= {least}"
            elif field.kind == "tags" and len(spellings := self._tags(name).spellings):
                tests[field.kind] = f"{_spelled(name)} has {_quoted(spellings.sort()[0])}"
        return " and ".join(tests.values() or [f"{_spelled(name)} is not empty" for name in kept[:1]])

    def _test_for_tag(self, text: str) -> str | None:
        """The condition for the tag that is nearest to a text, if one is near."""
        tagged = [name for field in self._records.roles.fields if field.kind == "tags" for name in field.columns]
        names = [name for name in tagged if name in self._records.frame and name not in self._records.dropped]
        known = {tag for name in names for tag in self._tags(name).places}
        for tag in get_close_matches(text[:100].lower(), known, n=1, cutoff=0.8):
            name = max(names, key=lambda name: self._tags(name).mask(tag).sum())
            return f"{_spelled(name)} has {_quoted(self._tags(name).spellings[self._tags(name).places[tag]])}"
        return None

    def column(self, token: Token) -> str:
        name, columns = _text(token), self._records.frame.columns
        try:
            return self._records.column(name).name
        except UnknownNameError:
            if did_you_mean(name, columns) or not (near := _akin(name, columns)):
                raise
        raise UnknownNameError(f"There is no column {name!r}. Did you mean {' or '.join(map(repr, near[:3]))}?")

    def values(self, *tokens: Token) -> tuple[Token, ...]:
        return tokens

    def any(self, *masks: Array) -> Any:
        return np.logical_or.reduce(masks)

    def all(self, *masks: Array) -> Any:
        return np.logical_and.reduce(masks)

    def negated(self, mask: Array) -> Array:
        return ~mask

    def filled(self, name: str) -> Array:
        return self._filled(name).to_numpy()

    def empty(self, name: str) -> Array:
        return ~self.filled(name)

    def compared(self, name: str, sign: Token, value: Token) -> Any:
        if sign in _ORDERINGS:
            return _ORDERINGS[sign](self._records.numbers(name).values, self._number(name, value))
        return self.among(name, (value,)) if sign in _EQUALS else self.not_among(name, (value,))

    def among(self, name: str, values: tuple[Token, ...]) -> Any:
        # Ids are compared as they are spelled: floats would make long ones equal.
        by_number = [value.type == "NUMBER" and name != self._records.roles.id for value in values]
        return self.any(
            *(
                self._records.numbers(name).values == self._number(name, value)
                if numeric
                else self._cells(name).mask(_text(value))
                for value, numeric in zip(values, by_number, strict=True)
            )
        )

    def not_among(self, name: str, values: tuple[Token, ...]) -> Any:
        return self.filled(name) & ~self.among(name, values)

    def has(self, name: str, value: Token) -> Array:
        mask = self._tags(name).mask(tag := _text(value))
        if not mask.any():
            log.warning("%s", _absent(tag, name, self._tags(name)))
        return mask

    def contains(self, name: str, value: Token) -> Array:
        cells = as_text(self._records.column(name))
        return cells.str.contains("(?i)" + pl.escape_regex(_text(value))).fill_null(False).to_numpy()

    def _number(self, name: str, value: Token) -> float:
        are_dates = self._records.numbers(name).are_dates
        if value.type == "NUMBER" and not are_dates:
            return float(value)
        read = read_numbers(pl.Series("where", [_text(value)])) if any(map(str.isdigit, value)) else None
        if read is None or read.are_dates != are_dates:
            kind = "a date such as '1990-01-01'" if are_dates else "a number"
            raise LikewiseError(f"In `--where`, compare {name!r} with {kind}, not with {value}.")
        if are_dates:
            filled = ~np.isnan(self._records.numbers(name).values)
            for cell in as_text(self._records.column(name).filter(filled).head(1)):
                check_comparable(_text(value), cell, name)
        return float(read.values[0])
