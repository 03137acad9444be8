"""What depends on the language: stems and function words."""

import polars as pl
import Stemmer

from likewise.errors import LikewiseError, unknown
from likewise.settings import Settings

_CODES = dict(
    pair.split(":")
    for pair in """
    ar:arabic ca:catalan cs:czech da:danish de:german el:greek en:english es:spanish et:estonian eu:basque fa:persian
    fi:finnish fr:french ga:irish he:hebrew hi:hindi hu:hungarian hy:armenian id:indonesian it:italian ja:japanese
    ko:korean lt:lithuanian ne:nepali nl:dutch no:norwegian pl:polish pt:portuguese ro:romanian ru:russian sr:serbian
    sv:swedish ta:tamil th:thai tr:turkish uk:ukrainian vi:vietnamese zh:chinese
    """.split()  # noqa: SIM905
)

# Only words with a grammatical job. The usual English lists also hold "fire", "system" and "bill".
_ENGLISH_FUNCTION_WORDS = """
    a an the this that these those each every either neither some any no all both such other another own same
    much many more most few less least several
    i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it its itself
    we us our ours ourselves they them their theirs themselves who whom whose which what whoever whatever
    am is are was were be been being have has had having do does did doing
    will would shall should can cannot could may might must ought
    i'm i've i'd i'll you're you've you'd you'll he's he'd he'll she's she'd she'll it's it'll we're we've we'd we'll
    they're they've they'd they'll that's there's here's what's who's let's isn't aren't wasn't weren't hasn't haven't
    hadn't don't doesn't didn't won't wouldn't can't couldn't shouldn't mustn't
    about above across after against along among around as at before behind below beside between beyond by despite
    down during for from in into of off on onto out over per since through to toward towards under until up upon via
    with within without
    and or but nor so yet if because although though while whereas unless whether than then therefore thus however
    not also just only even very too quite rather again ever still here there when where why how
"""


def language_named(name: str) -> str:
    """The full English name for a name or a two-letter code, or 'none'."""
    full = _CODES.get(name.lower(), name.lower())
    known = sorted({*_CODES.values(), *Stemmer.algorithms(), "none"})
    if full not in known:
        raise unknown("language", name, known)
    return full


def language_of(settings: Settings) -> str:
    """The language in force. Presets do not stem, as their libraries do not."""
    return language_named(settings.language or ("none" if settings.preset else "english"))


def stems(terms: pl.Series, language: str) -> pl.Series:
    """Each term with its words stemmed, if the language has a stemmer."""
    if language not in Stemmer.algorithms():
        return terms
    stemmer = Stemmer.Stemmer(language, 0)  # no cache: the words are distinct
    if not terms.str.contains(" ", literal=True).any():
        return pl.Series(stemmer.stemWords(terms.to_list()), dtype=pl.String)
    phrases = terms.str.split(" ")
    words = phrases.explode().unique()
    return phrases.list.eval(pl.element().replace_strict(words, stems(words, language))).list.join(" ")


def function_words(language: str) -> list[str]:
    """The language's articles, pronouns and the like; none if there is no list for it."""
    if language == "english":
        return _ENGLISH_FUNCTION_WORDS.split()
    import stop_words

    return list(stop_words.get_stop_words(language)) if language in stop_words.AVAILABLE_LANGUAGES else []


def stop_list(name: str) -> list[str]:
    """The built-in stop words for a language."""
    language = language_named(name)
    words = function_words(language)
    if not words and language != "none":
        raise LikewiseError(f"There is no stop list for {language}. Give --stop-words a file with one word a line.")
    return words
