"""What depends on the language: stems and function words."""

import re
from functools import cache
from pathlib import Path

import polars as pl
import Stemmer

from likewise.errors import LikewiseError, unknown
from likewise.settings import Settings
from likewise.text.words import fold

CODES = dict(
    pair.split(":")
    for pair in """
    ar:arabic ca:catalan cs:czech da:danish de:german el:greek en:english es:spanish et:estonian eu:basque fa:persian
    fi:finnish fr:french ga:irish he:hebrew hi:hindi hu:hungarian hy:armenian id:indonesian it:italian ja:japanese
    ko:korean lt:lithuanian ne:nepali nl:dutch no:norwegian pl:polish pt:portuguese ro:romanian ru:russian sr:serbian
    sv:swedish ta:tamil th:thai tr:turkish uk:ukrainian vi:vietnamese zh:chinese
    """.split()  # noqa: SIM905
)
_FUNCTION_WORDS = Path(__file__).with_name("function_words")

# Korean joins its particles to the noun, and Snowball has no stemmer for it. The form of a particle depends on whether
# the syllable before it ends in a vowel. Those that also end many nouns, as in 결과, need two syllables before them.
_OPEN_SYLLABLES = "".join(map(chr, range(ord("가"), ord("힣"), 28)))
_KOREAN_PARTICLES = re.compile(
    rf"(?:(?<=[{_OPEN_SYLLABLES}])(?:는|를|(?<=..)(?:가|와|랑))"
    rf"|(?<=[^{_OPEN_SYLLABLES}])(?:은|을|이|으로|이랑|이나|이다|(?<=..)과)"
    r"|(?<=.)(?:에|에서|에게|에게서|한테|께서|부터|까지|처럼|보다|입니다)"
    r"|(?<=..)(?:의|도|만|로|로서|로써|들)){1,4}$"
)
_KOREAN, _STEMMED = re.compile("[가-힣]"), frozenset(Stemmer.algorithms())


@cache
def language_named(name: str) -> str:
    """The full English name for a name or a two-letter code, or 'none'."""
    full = CODES.get(name.lower(), name.lower())
    known = sorted({*CODES.values(), *Stemmer.algorithms(), "none"})
    if full not in known:
        raise unknown("language", name, known)
    return full


def language_of(settings: Settings) -> str:
    """The language in force. Presets do not stem, as their libraries do not."""
    return language_named(settings.rules.language)


def stems(terms: pl.Series, language: str) -> pl.Series:
    """`stemmed`, for a column."""
    return terms if language == "none" else pl.Series(stemmed(terms.to_list(), language), dtype=pl.String)


def stemmed(terms: list[str], language: str) -> list[str]:
    """Each term with its words stemmed, if the language has a stemmer. Korean words lose their particles."""
    if language == "none":
        return terms
    joined = "\n".join(terms)
    if " " in joined:
        parts = list({part for term in terms for part in term.split(" ")})
        stem_of = dict(zip(parts, stemmed(parts, language), strict=True))
        return [" ".join(map(stem_of.__getitem__, term.split(" "))) for term in terms]
    if not joined.isascii() and _KOREAN.search(joined):
        terms = [_KOREAN_PARTICLES.sub("", term) if "가" <= term[-1:] <= "힣" else term for term in terms]
    # No cache: the words are distinct.
    return Stemmer.Stemmer(language, 0).stemWords(terms) if language in _STEMMED else terms


@cache
def function_words(language: str) -> tuple[str, ...]:
    """The language's articles, pronouns and the like, folded; none if there is no list for it."""
    path = _FUNCTION_WORDS / f"{language}.txt"
    listed = path.read_text(encoding="utf-8") if path.exists() else ""
    return tuple(fold(re.sub("#.*", "", listed), language).split())


def stop_list(name: str) -> tuple[str, ...]:
    """The built-in stop words for a language."""
    language = language_named(name)
    listed = function_words(language)
    if not listed and language != "none":
        raise LikewiseError(f"There is no stop list for {language}. Give `--stop-words` a file with one word a line.")
    return listed
