"""Find the function words that are used as names: vitamin A, World War I, the IT desk."""

import re
from collections.abc import Iterable

import polars as pl

# Unicode sets this code point aside for a program's own use.
NAME_MARK = "\ufdd0"

# Words that are often followed by a letter as a name.
_LABELS = """
    vitamin\\w* витамин\\w* hepatit\\w* type typ tipo class grade group plan series model block building section
    part phase stage level size zone option appendix exhibit category division unit gate war
"""


def with_names_marked(texts: pl.Series, function_words: Iterable[str]) -> pl.Series:
    """The texts with NAME_MARK before each of these words that is used as a name."""
    words = sorted(word for word in function_words if word.isalpha() and word.upper() != word)
    letters = "|".join(f"{word}|{word.upper()}" for word in words if len(word) == 1)
    capitals = "|".join(re.escape(word.upper()) for word in words if 1 < len(word) <= 3)
    # The words that may be names, then what stands before and after them if they are.
    uses = [
        (letters, rf"\b(?i:{'|'.join(_LABELS.split())}) ", r"[\s,.;:!?)/]|$"),
        (letters, r"\w ", r"[,.;:!?)]*\s*$|[,.;:!?)]\s"),
        ("|".join(word.upper() for word in words if len(word) == 1 and word != "i"), r"\p{Ll},? ", r" \p{Ll}"),
        (capitals, r"\p{Ll} ", r"[\s,.;:!?)]|$"),
        (capitals, r"^|\s", r" \p{Lu}?\p{Ll}"),
    ]
    for names, before, after in uses:
        if names:
            texts = texts.str.replace_all(f"({before})((?:{names})(?:{after}))", f"${{1}}{NAME_MARK}${{2}}")
    return texts
