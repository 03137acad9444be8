"""The phrase that a word usually stands in, within a topic: "Apple Pay" for "apple"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from likewise.text.languages import function_words, stemmed
from likewise.text.words import fold

# A word, or else what ends a phrase: a line break, or any mark but a hyphen within a word.
_TOKEN = re.compile(r"([^\W_]+(?:['’][^\W_]+)*)|(?!\b-\b)[\S\n]")
_MOST_WORDS = 4  # enough for "order a new card"; more would be a sentence
_FEWEST_TEXTS = 3  # two texts may share a phrase by chance

Stems = tuple[str, ...]


class Phrases:
    """Finds phrases in `samples`, which has some texts of each topic."""

    def __init__(self, samples: Sequence[Sequence[str]], language: str) -> None:
        self._stem = cache(lambda word: stemmed([fold(word, language)], language)[0] if word else "")
        self._function_words = set(map(self._stem, function_words(language)))
        self._samples = samples
        self._stems = [[tuple(map(self._stem, _TOKEN.findall(text))) for text in texts] for texts in samples]
        every = [stem for texts in self._stems for stems in texts for stem in (*stems, "")]
        self._uses, self._pair_uses = Counter(every), Counter(pairwise(every))

    def around(self, word: str, topic: int) -> str:
        """The longest phrase that is in most of the topic's texts with this word, as usually written; else the word."""
        stem, holding = self._stem(word), 0
        places: dict[Stems, list[tuple[int, int]]] = defaultdict(list)
        for text, stems in enumerate(self._stems[topic]):
            if stem in stems:
                holding += 1
                for start, run in _runs_with(stem, stems):
                    places[run].append((text, start))
        usual = [
            run
            for run, own in places.items()
            if len({text for text, _ in own}) >= max(_FEWEST_TEXTS, holding // 2 + 1)
            and self._may_end(run[0], (run[0], run[1]))
            and self._may_end(run[-1], (run[-2], run[-1]))
        ]
        if not usual:
            return word
        best = max(usual, key=lambda run: (len(run), len(places[run])))
        spellings = Counter(_written(self._samples[topic][text], start, len(best)) for text, start in places[best])
        return spellings.most_common(1)[0][0]

    def _may_end(self, stem: str, pair: tuple[str, str]) -> bool:
        """Whether a stem may begin or end a phrase, where it is one of this pair.

        A function word may only if most of its uses are beside that one full word: "top up", but not "my card".
        """
        if stem not in self._function_words:
            return True
        return not self._function_words.issuperset(pair) and 2 * self._pair_uses[pair] > self._uses[stem]


def _runs_with(stem: str, stems: Stems) -> Iterator[tuple[int, Stems]]:
    """Each run of two or more words that has this stem, after its start. An empty stem is a break."""
    for at in (at for at, own in enumerate(stems) if own == stem):
        for size in range(2, _MOST_WORDS + 1):
            for start in range(max(at - size + 1, 0), min(at, len(stems) - size) + 1):
                if all(run := stems[start : start + size]):
                    yield start, run


def _written(text: str, start: int, size: int) -> str:
    """So many words of a text, as it spells them."""
    tokens = list(_TOKEN.finditer(text))
    return " ".join(text[tokens[start].start() : tokens[start + size - 1].end()].split())
