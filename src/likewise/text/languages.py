"""What depends on the language: stems and function words."""

import re
from functools import cache

import polars as pl
import Stemmer

from likewise.errors import LikewiseError, unknown
from likewise.settings import Settings
from likewise.text.negations import NEGATIONS
from likewise.text.words import words

CODES = dict(
    pair.split(":")
    for pair in """
    ar:arabic ca:catalan cs:czech da:danish de:german el:greek en:english es:spanish et:estonian eu:basque fa:persian
    fi:finnish fr:french ga:irish he:hebrew hi:hindi hu:hungarian hy:armenian id:indonesian it:italian ja:japanese
    ko:korean lt:lithuanian ne:nepali nl:dutch no:norwegian pl:polish pt:portuguese ro:romanian ru:russian sr:serbian
    sv:swedish ta:tamil th:thai tr:turkish uk:ukrainian vi:vietnamese zh:chinese
    """.split()  # noqa: SIM905
)

# Only words with a grammatical job. The usual English lists also hold "fire", "system" and "bill", the negations, and
# opposites such as "before" and "after".
_ENGLISH_FUNCTION_WORDS = """
    a an the this that these those each every either some any all both such other another own same much many several
    i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it its itself
    we us our ours ourselves they them their theirs themselves who whom whose which what whoever whatever
    am is are was were be been being have has had having do does did doing
    will would shall should can could may might must ought
    i'm i've i'd i'll you're you've you'd you'll he's he'd he'll she's she'd she'll it's it'll we're we've we'd we'll
    they're they've they'd they'll that's there's here's what's who's let's
    about across along among around as at behind beside between beyond by despite
    during for from in into of on onto per since through to toward towards until upon via with within
    and or but so yet if because although though while whereas whether than then therefore thus however
    also just only even very too quite rather again ever still here there when where why how
"""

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


def function_words(language: str) -> list[str]:
    """The language's articles, pronouns and the like, folded; none if there is no list for it."""
    if language == "english":
        return _ENGLISH_FUNCTION_WORDS.split()
    if language not in NEGATIONS:
        return []
    import stop_words

    listed, negations = (
        pl.Series(words(text, language)).unique().sort()
        for text in (" ".join(stop_words.get_stop_words(language)), NEGATIONS[language])
    )
    is_negation = stems(listed, language).is_in(stems(negations, language).implode())
    return listed.filter(~is_negation & listed.str.contains(r"\p{L}")).to_list()


def stop_list(name: str) -> list[str]:
    """The built-in stop words for a language."""
    language = language_named(name)
    listed = function_words(language)
    if not listed and language != "none":
        raise LikewiseError(f"There is no stop list for {language}. Give `--stop-words` a file with one word a line.")
    return listed
