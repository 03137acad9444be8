"""Which options a job would ignore. Giving one is an error, in the command, in Python and over HTTP.

Only the options of one call are checked, so a method never refuses the settings that its `Collection` was made with.
The options that choose columns are not refused either: likewise prints those that it infers, for use in any command.
"""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from likewise.errors import LikewiseError, flag


class Rule(NamedTuple):
    """The `options` have no effect without one of `needs`, or with any of `not_with`.

    Each is a list of terms with spaces between them. A term is an option's name, or NAME=VALUE, where * is any text.
    """

    options: str
    needs: str = ""
    not_with: str = ""


_APPROXIMATE = Rule("recall", needs="approximate"), Rule("approximate", not_with="device=cuda")
# Only a search of many items at once runs on the GPU. These two measures make one.
_GPU = Rule("device=cuda", needs="measure=context measure=soft")
_BACKGROUND = Rule("id title merge_by tags number embedding", needs="background")
RULES = {
    "similar": [_GPU],
    "search": [
        Rule("measure=soft"),
        Rule("tf idf device=cuda", needs="measure=context"),
    ],
    "neighbors": [*_APPROXIMATE],
    "duplicates": [
        Rule("groups", not_with="unique histogram review new"),
        Rule("unique", not_with="histogram review"),
        Rule("review decisions", not_with="min_score histogram"),
        Rule("min_score new", not_with="histogram"),
        Rule("keep", needs="groups unique", not_with="new"),
        Rule("replace", needs="new", not_with="unique"),
        Rule("why", not_with="unique histogram review"),
        Rule("show", not_with="unique"),
    ],
    "match": [
        *_APPROXIMATE,
        Rule("review decisions", not_with="min_score k histogram pairs"),
        Rule("k", not_with="one_to_one histogram pairs"),
        Rule("min_score", not_with="histogram pairs"),
        Rule("one_to_one", not_with="histogram"),
        Rule("histogram show", not_with="pairs"),
        Rule("why", not_with="histogram review pairs"),
        Rule("join", not_with="histogram review pairs show"),
    ],
    "merge": [
        Rule("rows conflicts", not_with="review"),
        Rule("rows", not_with="conflicts"),
        Rule("prefer", not_with="review"),
        Rule("merge_by measure preset tf idf ngrams stop_words min_df model revision vectors embedding"),
        Rule("query_prompt passage_prompt word_threshold word_exponent word_neighbors"),
    ],
    "standardize": [
        Rule("measure preset tf idf ngrams stop_words min_df", needs="min_score"),
        Rule("tf idf ngrams stop_words min_df", needs="measure preset"),
    ],
    "passages": [
        Rule("measure=context"),
        Rule("excerpts", not_with="summary"),
        Rule("summary excerpts show", not_with="output=*.html"),
    ],
    "topics": [
        *_APPROXIMATE,
        Rule("show", not_with="summary"),
        Rule("summary show", not_with="output=*.html output=*.png"),
    ],
    "classify": [Rule("merge_by")],
    "evaluate": [
        Rule("confusions", needs="label"),
        Rule("k", not_with="confusions"),
        Rule("on scale rating_columns", needs="ratings"),
        Rule("k", not_with="pairs"),
        Rule("one_to_one", needs="right"),
        Rule("label ratings queries judgements", not_with="right"),
    ],
    "serve": [Rule("compare_hidden", needs="show"), Rule("public", needs="host", not_with="token")],
    "compare": [
        Rule("device=cuda", needs=f"{_GPU.needs} files"),
        _BACKGROUND,
        Rule("files", not_with="pairs"),
        Rule("text delimiter sheet table sql", needs="background pairs"),
        Rule("encoding", needs="background pairs files"),
    ],
    "compare_pairs": [_GPU, _BACKGROUND],
    "weights": [Rule("k show", not_with="wide"), Rule("measure=context measure=soft measure=semantic device=cuda")],
    "words": [_GPU],
    "create": [_GPU],
    "matrix": [Rule("device=cuda", needs=f"{_GPU.needs} by_topic"), Rule("by_topic", needs="output=*.png")],
    "top_k": [*_APPROXIMATE],
}


def check_combination(job: str, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Refuse an option that the job would ignore. `defaults` has every option that the caller could have given."""

    def is_given(term: str) -> bool:
        name, _, pattern = term.partition("=")
        value, default = values.get(name, defaults.get(name)), defaults.get(name)
        if value is default or (isinstance(value, int | str | tuple | list) and value in (default, False, (), [])):
            return False
        return not pattern or fnmatchcase(str(value).lower(), pattern)

    for rule in RULES.get(job, ()):
        for term in filter(is_given, rule.options.split()):
            if rule.needs and not any(map(is_given, rule.needs.split())):
                reason = "without " + spelled(each for each in rule.needs.split() if each.partition("=")[0] in defaults)
            elif other := next(filter(is_given, rule.not_with.split()), None):
                reason = f"with {spelled([other])}"
            elif not (rule.needs or rule.not_with):
                reason = f"on {job}"
            else:
                continue
            raise LikewiseError(f"{spelled([term])} has no effect {reason}.")


def spelled(terms: Iterable[str], separator: str = " or ") -> str:
    """Terms as a message names them."""
    parts = (term.partition("=") for term in terms)
    words = (
        "a second table" if name == "right" else f"`{flag(name)}{' ' * bool(value)}{value}`" for name, _, value in parts
    )
    return separator.join(words).replace("*", "FILE")
