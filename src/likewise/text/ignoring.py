"""Remove the matches of `--ignore` from texts."""

import re
import time

import polars as pl

from likewise.errors import LikewiseError
from likewise.parallel import check_wanted

# A pattern's budget of processor time, far above what a normal pattern needs.
_SECONDS_A_CHARACTER = 20e-6
_SPARE_SECONDS = 2.0


def without_matches(texts: pl.Series, patterns: tuple[str, ...]) -> pl.Series:
    """Matches of Python regular expressions become spaces. A pattern that backtracks without end is refused."""
    for pattern in patterns:
        texts = pl.Series(_without(pattern, texts.to_list()), dtype=pl.String)
    return texts


def _without(pattern: str, texts: list[str]) -> list[str]:
    import regex  # unlike re, it has a timeout

    try:
        re.compile(pattern)
        # To re, a brace that starts no count is a character. To regex, {e} and {d} would ask for a fuzzy match.
        same = re.sub(r"(\\N\{|\\.|\{[\d,]+\})|\{", lambda match: match[1] or r"\{", pattern)
        compiled = regex.compile(same, regex.VERSION0)
    except (re.error, regex.error, OverflowError) as error:
        raise LikewiseError(f"`--ignore {pattern!r}` is not a regular expression: {error}.") from None
    kept, deadline = [], float("inf")
    try:
        for text in texts:
            check_wanted()
            now = time.thread_time()
            deadline = min(deadline, now + _SPARE_SECONDS) + _SECONDS_A_CHARACTER * len(text)
            kept.append(compiled.sub(" ", text, timeout=max(deadline - now, 0)))
    except TimeoutError:
        raise LikewiseError(
            f"`--ignore {pattern!r}` takes too long. Avoid a repeat inside a repeat: "
            r"write [\w\s]+ for (\w+\s?)+, and start a pattern with ^ where you can."
        ) from None
    return kept
