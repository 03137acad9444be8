"""A text as the TF-IDF weights of its character n-grams."""

from functools import partial

from likewise.fields.tfidf import TextField
from likewise.text.counter import TermCounter

_COUNTER = partial(TermCounter, by_characters=True)


class CharsField(TextField):
    """A text field of character n-grams, which suits names, codes and typing errors."""

    has_words = False

    @property
    def counter(self) -> TermCounter:
        return self.shared.tool(_COUNTER)
