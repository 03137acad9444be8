"""The legal forms that end a company's name, such as Ltd and GmbH."""

import re
from functools import cache

import polars as pl
from cleanco.termdata import terms_by_country, terms_by_type

# Two letters at the end of a name are more often initials, a state or a word, so only these count.
_SHORT = {"ab", "ag", "as", "bv", "co", "cv", "ev", "kg", "kk", "lp", "nv", "oy", "sa", "sl"}
# Forms in cleanco's lists that are also words or personal names. They count only when spelled out: "s p a".
_WORDS = {"amba", "ans", "asa", "coop", "dat", "ent", "etat", "fie", "fop", "gie", "koop", "ong", "private", "sad"}
_WORDS |= {"sae", "sal", "secs", "sem", "sep", "ses", "sia", "teo", "tov", "unlimited", "vat", "zao", "company"}
_WORDS |= {"doo", "sab", "sapa", "scoop", "scop", "sha", "ska", "spa"}
# What cleanco lacks.
_MORE = ["aktiengesellschaft", "aktiebolag", "kabushiki kaisha", "mbh", "pty", "pvt", "private limited", "cie"]
_MORE += ["public limited company", "limited liability company", "company limited", "company ltd", "company inc"]
# A name does not end in one of these, so what follows is part of it: "the corporation".
_UNFINISHED = r"(?:^(?:the|a|an)| (?:the|of|in|for|such|same))$"


@cache
def _forms() -> str:
    """A pattern for one or more legal forms, each after a space, with or without spaces between their letters."""
    listed = [term for terms in (*terms_by_type.values(), *terms_by_country.values(), _MORE) for term in terms]
    forms = {"".join(re.findall(r"\w", term)) for term in listed}
    patterns = [" ?".join(form) for form in forms - _WORDS if len(form) > 2 or form in _SHORT]
    patterns += [" ".join(form) for form in forms & _WORDS if len(form) == 3]
    return f"(?: (?:and |und |et )?(?:{'|'.join(sorted(patterns))}))+"


def without_legal_forms(names: pl.Series) -> pl.Series:
    """Names without the legal forms at their end. The first word always stays.

    The names must be in lower case, with single spaces between words and no punctuation.
    """
    bare = names.str.replace(f"{_forms()}$", "")
    is_whole = bare.str.contains(_UNFINISHED) | names.str.contains(r"\d kg$")
    return names.zip_with(is_whole.fill_null(False), bare)


def company_within(names: pl.Series) -> pl.Series:
    """What may be a company's name within each name: "acme" in "acme ltd leeds", "n v acme" and "the acme company".

    This is a guess, to be checked against other names.
    """
    names = (" " + names).str.replace(f"^(?: the|{_forms()}) ", " ").str.slice(1)
    return names.str.replace(f"{_forms()}(?: .*)?$| company$", "")
