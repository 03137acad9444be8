"""What a word is: likewise's own rules, and each preset's.

Two spellings get the same terms only if a reader would call them the same. docs/reference/formulas.md has this too.

Folded everywhere (`fold`): letter case, by Turkish rules in Turkish; Unicode forms and invisible characters; the script
of digits; kinds of hyphen and apostrophe; Arabic and Hebrew vowel marks; Arabic and Persian forms of one letter.

Folded in texts and titles (`_standardized`): 1,000 and 1000; 2,5 and 2.5; .5 and 0.5; 5mg and 5 mg; +5 and 5.

Folded by `chars` and in titles (`bare_runs`): accents, strokes and ligatures. Words keep them, for the stemmers.

Kept: the minus of -18; the sign that ends a name, as in C++, C#, S24+ and A-; the marks within 2.5, 1/2, 1-12 and 1:30;
currencies, %, comparisons and emoji. All other punctuation is dropped, and so are the hyphens of a long code.
"""

import re
import threading
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import icu
import polars as pl

ICU_VERSION: str = icu.ICU_VERSION

_CASE_FOLD = icu.Normalizer2.getNFKCCasefoldInstance()
_ARABIC_AND_HEBREW = icu.Transliterator.createFromRules(
    "", "::[[:Block=Arabic:][:Block=Hebrew:]]; ::NFD; [[:Mn:]ـ] > ; ٱ > ا; ی > ي; ک > ك; ::NFC;"
)
_UNACCENT = icu.Transliterator.createFromRules(
    "", r"::NFD; [\u0300-\u036f] > ; ى > ي; ة > ه; ::NFC; ::[:Latin:] Latin-ASCII; ::Lower;"
)
_of_thread = threading.local()

# NFKC would glue these to what stands before them: Sony™ as sonytm, 1½ as 11/2, and 10² as 102.
_GLUED = re.compile(r"[™\u200b]|(?=[¼-¾⅐-⅞])|(?<=[¼-¾⅐-⅞])|(?<=\d)(?=[⁰¹²³⁴-⁹⁻])")
_VARIANTS = str.maketrans("’ʼ‐‒–−⁄∕×٫٬٪", "''----//x.,%")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")

_CURRENCIES = re.escape("".join(icu.UnicodeSet("[:Sc:]")))
_SYMBOLS = f"{_CURRENCIES}%‰±≠≤≥<>"
_EMOJI = "\u2600-\u27bf\U0001f000-\U0001faff"
_UNSPACED = "\u3000-\u9fff\uac00-\ud7a3"  # Chinese, Japanese and Korean put no space beside a number or a Latin name
_ALNUM = rf"[^\W_{_UNSPACED}]"
_WORD_START = rf"""(?<![^\s(\[{{=:;,/|~*<>≈≤≥"'“„«{_UNSPACED}])(?<!\d["'])"""


def _apart(found: re.Match[str]) -> str:
    return f" {found[0]} "


# Each step is a character that it needs, a pattern and its replacement. A minus that has a meaning becomes −, which
# `fold` never leaves. After the last step each of + # − and the symbols has a meaning, and begins or ends a run.
_Replacement = str | Callable[[re.Match[str]], str]
_STEPS: list[tuple[str, str, _Replacement]] = [
    ("-", rf"{_WORD_START}-([{_CURRENCIES}]?)(?=\.?\d)|(?<=[{_CURRENCIES}])(?<!\d.)-(?=\.?\d)", r"\1 −"),
    ("-", rf"(?<!{_ALNUM})(([a-z])\2?\2?|ab|rh)-(?!-|{_ALNUM})", r"\1− "),  # grades and blood groups, but not pre-
    (".", rf"(?<![^\s(\[=<>+−{_CURRENCIES}])\.(?=\d)", "0."),
    (",", r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)", lambda number: number[0].replace(",", "")),
    (",", r"(?<![\d.,])(\d+),(?=\d+(?![.,]?\d))", r"\1."),
    ("+", rf"(?<={_ALNUM})\+(?={_ALNUM})", " + "),
    ("+", r"(?<![^\W_])(?<!\+)(?:\++(?=[^\W_])|(\++))", r" \1 "),  # one that begins a word is dropped
    ("+", r"\+(?!\+)", "+ "),
    ("#", rf"(?<![a-z])#|#(?={_ALNUM})", " "),
    ("#", "#", "# "),
    ("<", r"(<)(?==?\d)|(?<!\S)(<)(?![^\W\d_]|[<>]|[/!?][a-z])|<", r" \1\2 "),  # a comparison, but not a bracket
    (">", r"(?<![-=>])(>)(?==?\d)|(?<!\S)(>)(?![^\W\d_]|[<>])|>", r" \1\2 "),
    ("", f"[{_SYMBOLS}]", _apart),
]
_compiled = cache(re.compile)  # on first use, since all the steps together would add 10 ms to every run
_NUMBER_AND_UNIT = re.compile(r"(?<![^\W_])(\d++)((?!st|nd|rd|th)[a-zα-я]{2,4}|[glmvwгл])(?![^\W_])")
_JOINED_NUMBERS = re.compile(rf"(?<!{_ALNUM}|[.−])−?\d++(?:\.\d++)*+(?:[-/:]\d++(?:\.\d++)*+)++(?!{_ALNUM}|\+)")
# A phone number, an ISBN or the end of a part number: people group its digits as they please.
_LONG_CODE = re.compile(
    r"(?<![\d.])(?:\d(?:\)?-?\d){8,}+|\d{3}-\d{4}|\d{3}\.\d{3}\.\d{4}|(?<=[a-z])\d{3,}+(?:-\d++)++)(?![.:]?\d)"
)
_ASCII_PUNCTUATION = "!\"&'()*,-./:;=?[]_{}"
_SIGN = re.compile(f"[{_SYMBOLS}+#−]")
_NUMBER_OR_SIGN = re.compile(rf"[\d{_SYMBOLS}+#-]")
_PUNCTUATION = re.compile(rf"(?!(?<=\d)[-./:]\d)(?:[^\w\s{_SYMBOLS}+#−{_EMOJI}]|_)")
_CHARACTER = re.compile(r"[-./:]\d|.")
# Marie-Claire is as often written Marie Claire, while Wi-Fi is written WiFi.
_BETWEEN_LONG_WORDS = re.compile(r"(?<=[^\W\d_]{4})[-/](?=[^\W\d_]{4})")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)(?:[-./:()]{2,}|[_,;'\"*^()\\|~=&—])(?=\d)")

# ICU would split u.s.a, and join end.next.
_INITIALS = re.compile(r"(?<![a-z0-9])((?:[a-z]\.)+[a-z](?![^\W_]))")
_BREAKS = re.compile(r"""[-/()_:;"\x80-\x9f—]|(?<!\d)\.|\.(?!\d)""")
_LAST_CYRILLIC = "\u052f"
# Text that matches is one word, with no call to ICU.
_LETTER = f"[^\\W\\d_{chr(ord(_LAST_CYRILLIC) + 1)}-\U0010ffff]"
_ONE_WORD = re.compile(rf"(?:{_LETTER}++(?:'{_LETTER}++)*+|[0-9]++(?:\.[0-9]++)*+)++")
_LETTER_DIGIT_OR_EMOJI = re.compile(rf"[^\W_]|[{_EMOJI}]")


def fold(text: str, language: str = "none") -> str:
    """One spelling for texts that differ only in how their letters are written."""
    if language == "turkish":
        text = str(icu.UnicodeString(text).toLower(icu.Locale("tr")))
    if text.isascii():
        return text.lower()
    # Without the rules of Turkish, İ would become i with a second dot.
    text = _CASE_FOLD.normalize(_GLUED.sub(" ", text.replace("´", "'"))).replace("i\u0307", "i")
    if max(text, default="") > _LAST_CYRILLIC:
        text = _ARABIC_AND_HEBREW.transliterate(text)
    text = text.translate(_VARIANTS)
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def unaccented(text: str) -> str:
    """A text in lower case, without accents, strokes and ligatures."""
    return text if text.isascii() else str(_UNACCENT.transliterate(text))


def simplified(cells: pl.Series) -> pl.Series:
    """The cells with simplified Chinese characters for traditional ones."""
    rows = cells.str.contains(r"\p{Han}").arg_true()
    if not len(rows):
        return cells
    convert = icu.Transliterator.createInstance("Traditional-Simplified").transliterate
    return cells.clone().scatter(rows, [convert(cell) for cell in cells.gather(rows)])


def _standardized(text: str) -> str:
    """A folded text, with one spelling for each number and sign."""
    for needed, pattern, new in _STEPS:
        if needed in text:
            text = _compiled(pattern).sub(new, text)
    return text


def _units_apart(text: str) -> str:
    return _NUMBER_AND_UNIT.sub(lambda found: f"{found[1]} {found[2]}", text)


def words(text: str, language: str = "none") -> list[str]:
    """The folded words of a text in any script. 1-12 gives 1 and 12, and also itself, to tell it from 12-1."""
    text = fold(text, language)
    if not _NUMBER_OR_SIGN.search(text):
        return _unsigned_words(text)
    found: list[str] = []
    for run in _JOINED_NUMBERS.sub(_apart, _units_apart(_standardized(text))).split():
        if (bare := run.strip(_ASCII_PUNCTUATION)).isascii() and bare.isalnum():
            found.append(bare)
            continue
        own = _unsigned_words(run)
        if _SIGN.search(run):
            own = own or [""]
            own[-1] += run[len(run.rstrip("+#−")) :] if own[-1] else run
            own[0] = "−" * run.startswith("−") + own[0]
        if _JOINED_NUMBERS.fullmatch(run) and not _LONG_CODE.fullmatch(run):
            own.append(run)
        found += [word.replace("−", "-") for word in own]
    return found


def _unsigned_words(run: str) -> list[str]:
    found = []
    for place, piece in enumerate(_INITIALS.split(run) if "." in run else [run]):
        if place % 2:
            found.append(piece)
            continue
        for part in _BREAKS.sub(" ", piece).split():
            if _ONE_WORD.fullmatch(part):
                found.append(part)
            else:
                found += [word.rstrip("'") for word in segments(part) if _LETTER_DIGIT_OR_EMOJI.search(word)]
    return found


def bare_runs(text: str, language: str = "none", punctuation: str = "") -> list[str]:
    """The runs between spaces, without accents, and with `punctuation` for each mark that has no meaning."""
    if text.isascii() and text.replace(" ", "").isalpha() and language != "turkish":
        return text.lower().split()
    text = _LONG_CODE.sub(lambda code: re.sub(r"\D", "", code[0]), _standardized(fold(text, language)))
    text = _BETWEEN_DIGITS.sub("-", unaccented(text))
    text = _BETWEEN_LONG_WORDS.sub(" ", text)
    # To `re`, a combining mark is no part of a word.
    text = _PUNCTUATION.sub(lambda mark: mark[0] if unicodedata.category(mark[0])[0] == "M" else punctuation, text)
    return _units_apart(text).replace("−", "-").split()


def character_grams(run: str, lengths: range) -> list[str]:
    """The character n-grams of one of `bare_runs`, with `_` at its ends.

    A mark within a number goes with the next digit, so that 2.5 has as many n-grams, and as much weight, as 25.
    """
    padded = f"_{run}_"
    starts = range(len(padded) + 1) if run.isalnum() else [0, *(found.end() for found in _CHARACTER.finditer(padded))]
    return [padded[start:stop] for n in lengths for start, stop in zip(starts, starts[n:], strict=False)] or [padded]


def segments(text: str) -> list[str]:
    """A text as it is written, cut at the edges of its words."""
    if not hasattr(_of_thread, "breaker"):
        _of_thread.breaker = icu.BreakIterator.createWordInstance(icu.Locale.getRoot())
    units = icu.UnicodeString(text)  # ICU counts in UTF-16
    _of_thread.breaker.setText(units)
    return [str(units[start:stop]) for start, stop in pairwise([0, *_of_thread.breaker])]


def _sklearn_words(text: str) -> list[str]:
    return re.findall(r"\w\w+", text.lower())


def _gensim_words(text: str) -> list[str]:
    """As `gensim.utils.simple_preprocess`."""
    return [word for word in re.findall(r"[^\W\d]+", text.lower()) if 2 <= len(word) <= 15 and word[0] != "_"]


PRESET_WORDS: dict[str, Callable[[str], list[str]]] = {
    "sklearn": _sklearn_words,
    "gensim": _gensim_words,
    "textbook": lambda text: text.lower().split(),
}
