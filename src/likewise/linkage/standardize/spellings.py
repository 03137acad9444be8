"""Decide which spellings are one name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl
from rapidfuzz.distance import OSA, LCSseq

from likewise.schema.legal_forms import company_within, without_legal_forms
from likewise.schema.name_keys import plain_names

_INVERTED = r"^([^,]+),([^,]+)$"
# What tells the members of a series apart: numbers, signs and Roman numerals.
_LABELS = re.compile(r"\d+|[^\w ]|\b(?=[ivx]{2,}\b)x*(?:ix|iv|v?i*)\b")
# The letters that a name needs for each typing error: alone, with a legal form, and beside a much commoner spelling.
_LETTERS_PER_ERROR, _IN_A_COMPANY, _BESIDE_A_COMMON_NAME = 10, 7, 6
_MUCH_COMMONER, _OVERWHELMING, _MUCH_COMMONER_WORD = 4, 10, 20
_SHORTEST_WORD, _SHORTEST_NAME = 4, 8


class KeyedName(NamedTuple):
    """The spellings that have one key."""

    key: str
    rows: int
    is_company: bool


def keys_of(spellings: pl.Series) -> pl.DataFrame:
    """For each spelling, its `key`: that of `name_keys`, unless other spellings in the list show a better one.

    Spellings that differ only in their spaces have the same `joined`. `form` is a legal form at the end.
    """
    plain = plain_names(spellings)
    keys = without_legal_forms(plain)
    # "Fiat Spa" has a legal form only if the list has "Fiat S.p.A." too.
    letters, has_form = _joined(plain), keys != plain
    companies = dict(zip(letters.filter(has_form), keys.filter(has_form), strict=True))
    keys = keys.zip_with(has_form, letters.replace_strict(companies, default=keys, return_dtype=pl.String))
    is_company, forms = keys != plain, letters.str.strip_prefix(_joined(keys))
    # "Acme Ltd, Leeds" and "Smith, John" are rewritten only if the result is in the list too.
    within = company_within(plain)
    is_within = _joined(within).is_in(_joined(keys.filter(is_company)).implode()).fill_null(False)
    keys = within.zip_with(is_within, keys)
    inverted = plain_names(spellings.str.extract(_INVERTED, 2) + " " + spellings.str.extract(_INVERTED, 1))
    keys = inverted.zip_with(inverted.is_in(keys.filter(inverted.is_null()).implode()).fill_null(False), keys)
    return pl.DataFrame({"key": keys, "joined": _joined(keys), "is_company": is_company | is_within, "form": forms})


def _joined(keys: pl.Series) -> pl.Series:
    return keys.str.replace_all(r"(\d) (\d)", "$1-$2").str.replace_all(" ", "", literal=True)


def are_other_forms(form: str, other: str) -> bool:
    """Whether neither legal form is short for the other: "ltd" and "inc", but not "ltd" and "limited"."""
    return LCSseq.similarity(form, other) < min(len(form), len(other))


def leaders_of(names: Sequence[KeyedName], candidates: Iterable[Iterable[int]], real: frozenset[str]) -> list[int]:
    """For each name, the earlier name that it misspells or shortens, or else itself. Commoner names must come first.

    `candidates` has the similar names of each. A name is compared with their leaders only, so nothing chains.
    One of the `real` words is no misspelling of another, even if a leader misspells them both.
    """
    uses = Counter(word for name in names for word in set(name.key.split()))
    leaders = list(range(len(names)))
    best = list(names)  # for each leader, the first name of its group with the most real words
    for at, others in enumerate(candidates):
        earlier = {leaders[other] for other in others if other < at}
        name = names[at]
        found = [each for each in earlier if _misspells(name, names[each], uses)]
        found = [
            each
            for each in found
            if _is_overwhelming(names[each], name, real) or not _has_other_word(name, best[each], real)
        ]
        found += [each for each in earlier if _shortens(name, names[each])]
        leaders[at] = min(found, key=lambda each: (OSA.distance(name.key, names[each].key), each), default=at)
        best[leaders[at]] = min(best[leaders[at]], name, key=lambda each: len(set(each.key.split()) - real))
    return leaders


def _is_overwhelming(leader: KeyedName, name: KeyedName, real: frozenset[str]) -> bool:
    """Whether even a real word is a slip: `leader` is a far commoner company, and shares two words or a coined one."""
    shared = set(name.key.split()) & set(leader.key.split())
    return leader.is_company and leader.rows >= _OVERWHELMING * name.rows and (len(shared) > 1 or not shared <= real)


def _has_other_word(name: KeyedName, other: KeyedName, real: frozenset[str]) -> bool:
    """Whether one real word stands for another, as in Iceland and Ireland. A plural is not another word."""
    return any(
        word in real and other_word in real and word.removesuffix("s") != other_word.removesuffix("s")
        for word, other_word in _differences(name.key.split(), other.key.split())
    )


def _misspells(name: KeyedName, leader: KeyedName, uses: Counter[str]) -> bool:
    """Whether a few typing errors turn `leader` into `name`. `uses` counts the names that have each word."""
    is_rare = leader.rows >= _MUCH_COMMONER * name.rows
    is_company = name.is_company or leader.is_company
    letters = [each.key.replace(" ", "") for each in (name, leader)]
    length = max(map(len, letters))
    allowed = length // (_BESIDE_A_COMMON_NAME if is_rare else _IN_A_COMPANY if is_company else _LETTERS_PER_ERROR)
    if OSA.distance(*letters) > allowed or (length < _SHORTEST_NAME and not is_company):
        return False
    if _LABELS.findall(name.key) != _LABELS.findall(leader.key):
        return False
    for word, meant in _differences(name.key.split(), leader.key.split()):
        shorter, longer = sorted((len(word), len(meant)))
        errors = OSA.distance(word, meant)
        if shorter < _SHORTEST_WORD or errors > longer // _SHORTEST_WORD:
            return False
        if is_rare and is_company:
            continue
        # Eastern is not Western, and a word that other names have too is a word in its own right.
        if errors > 1 or (uses[word] > 1 and 1 < uses[meant] < _MUCH_COMMONER_WORD * uses[word]):
            return False
        # People's names often differ in just a first or last letter: Trent and Brent, Maria and Mario.
        if not is_company and longer < _SHORTEST_NAME and (word[0], word[-1]) != (meant[0], meant[-1]):
            return False
    return True


def _shortens(name: KeyedName, leader: KeyedName) -> bool:
    """Whether `name` is a much commoner company's name with its words cut short, or without its first word."""
    if not (name.is_company and leader.is_company and leader.rows >= _MUCH_COMMONER * name.rows):
        return False
    words, whole = name.key.split(), leader.key.split()
    if (
        len(words) < 2
        or 2 * len(name.key) < len(leader.key)
        or _LABELS.findall(name.key) != _LABELS.findall(leader.key)
    ):
        return False
    return words == whole[1:] or (
        len(words) == len(whole)
        and all(
            word == full or (len(word) >= _SHORTEST_WORD and full.startswith(word))
            for word, full in zip(words, whole, strict=True)
        )
    )


def _differences(words: list[str], others: list[str]) -> list[tuple[str, str]]:
    """The pairs of words that differ. If a word was split, added or left out, all that differs is one pair."""
    if len(words) == len(others):
        return [(word, other) for word, other in zip(words, others, strict=True) if word != other]
    return [("".join(w for w in words if w not in others), "".join(w for w in others if w not in words))]
