"""Find a query's words in a text, in any form with the same stem."""

import math
import re
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from likewise.corpus.corpus import Corpus
from likewise.search.bm25 import bm25_of
from likewise.search.syntax import parse
from likewise.text.counter import TermCounter
from likewise.text.languages import function_words, language_of, stemmed
from likewise.values.caching import cached_on_owner

_REST_OF_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u00a1-\u00bf\u2000-\u206f\u3000-\u9fff\uff00-\uff20]*").match
# Thai, Chinese, Japanese and their like put no space between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff]").match
_PHRASE_WEIGHT = 100.0
_REMEMBERED_WORDS = 1 << 16


class Probe(NamedTuple):
    """What to look for: a `prefix` that all forms of a word have. With no `stem`, the prefix alone is a match."""

    weight: float
    prefix: str
    stem: str | None


class Highlighter:
    """Looks for prefixes, and stems only the words that have one. That is far quicker than splitting the text."""

    def __init__(self, corpus: Corpus) -> None:
        self._counter, self._language = TermCounter(corpus.settings), language_of(corpus.settings)
        self._lexicon, self._light = bm25_of(corpus).lexicon, frozenset(function_words(self._language))
        self._stems = lru_cache(_REMEMBERED_WORDS)(self._stems_in)
        self._probe = lru_cache(_REMEMBERED_WORDS)(self._probe_for)

    def probes(self, text: str) -> list[Probe]:
        """For a query's phrases, and then its words, the rarest first. Function words count only if they are all."""
        query = parse(text)
        words = {word for token in query.words.split() for word in self._counter.terms_of(token)}
        phrases = [" ".join(lowered(phrase).split()) for phrase in query.required]
        found = {probe.stem or probe.prefix: probe for probe in map(self._probe, sorted(words - self._light or words))}
        whole = [Probe(_PHRASE_WEIGHT, phrase, None) for phrase in phrases if " " in phrase]
        return whole + sorted(found.values(), key=lambda probe: -probe.weight)

    def find(self, text: str, probe: Probe, start: int, end: int) -> tuple[int, int] | None:
        """Where the first match in a part of a `lowered` text starts and stops."""
        _, prefix, stem = probe
        while (start := text.find(prefix, start, end)) >= 0:
            stop = start + len(prefix)
            if stem is None:
                return start, stop
            if not (start and text[start - 1].isalnum() and not _UNSPACED(text, start - 1)):
                stop = _REST_OF_WORD(text, stop).end()  # type: ignore[union-attr]
                if stem in self._stems(text[start:stop]):
                    return start, stop
            start = stop
        return None

    def spans(self, text: str, probes: list[Probe]) -> list[tuple[int, int]]:
        """All the matches in a text. They may overlap."""
        text, found = lowered(text), []
        for probe in probes:
            span: tuple[int, int] | None = (0, 0)
            while span and (span := self.find(text, probe, span[1], len(text))):
                found.append(span)
        return sorted(found)

    def _stems_in(self, token: str) -> list[str]:
        return stemmed(self._counter.terms_of(token), self._language)

    def _probe_for(self, word: str) -> Probe:
        (stem,), lexicon = stemmed([word], self._language), self._lexicon
        df = lexicon.df[lexicon.columns[stem]] if stem in lexicon.columns else 1
        weight = math.log1p(lexicon.size / max(df, 1))
        if _UNSPACED(word):
            return Probe(weight, word, None)
        prefix = commonprefix([word, stem]) or word  # noqa: RUF071
        return Probe(weight, prefix[:-1] if prefix[-1] == "i" and len(prefix) > 2 else prefix, stem)  # happi, happy


def lowered(text: str) -> str:
    """In lower case, with each character in its place."""
    return text.lower() if text.isascii() else text.replace("İ", "i").replace("’", "'").lower()


@cached_on_owner
def highlighter_of(corpus: Corpus) -> Highlighter:
    """The corpus's highlighter, which remembers the words that it has stemmed."""
    return Highlighter(corpus)
