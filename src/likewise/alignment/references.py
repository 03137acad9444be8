"""Find lists of references. Two writers who cite one work write the same entry, and neither has copied.

An entry is short, and is cut into fields by far more punctuation than prose has. A list is a heading and its entries,
or else two entries in a row that each begin with an author and have a date.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
import regex

from likewise.arrays import Array
from likewise.text.sentences import Sentences

# These patterns are for both polars and `regex`.
_TITLES = (
    r"references?|reference list|bibliogra\w+|(?:works|literature) (?:cited|consulted)|sources|citations"
    "|literatur(?:verzeichnis)?|quellen(?:verzeichnis)?|références|refer[eê]ncias|fuentes|bronnen|referenser|kaynakça"
    "|(?:список )?литератур[аы]|参考文献|참고 ?문헌|المراجع"
)
_HEADING = rf"(?m)(?:^[#*0-9. \t]*|\. +)((?i:{_TITLES}))(?:[* \t\r]*$|\**[:：])"
_NAME = r"(?:\p{Ll}{2,3} )?\p{Lu}[\p{L}'’-]+(?: \p{Lu}[\p{L}'’-]+)?"
_AUTHORS = (
    rf"{_NAME}, \p{{Lu}}\.",  # Hale, R.
    rf"{_NAME}, {_NAME}(?: \p{{Lu}})?(?:\.|, and |, et al)",  # Hale, Robert.
    rf"{_NAME} [A-Z]{{1,3}}[,.] ",  # Hale RJ,
    rf"(?:\p{{Lu}}\. ?)+{_NAME}(?:,| and | et al)",  # R. J. Hale,
    r"\p{Lu}[\p{L} ]+\.? \((?:[0-9]{4}[a-z]?|n\.d\.)\)\.",  # Harbour Trust (2019).
)
_START = rf"(?m)(?:^[ \t]*|[.:] )((?:(?:[0-9]+[.)]|[-*•]) +)?(?:{'|'.join(_AUTHORS)})|\[[0-9]+\] ?\p{{L}})"
_DATE = r"(?:1[5-9]|20)[0-9]{2}|https?://|n\.d\."
# An entry goes on past a line break if the line has no full stop, or if the next is indented.
_END = r"\n[ \t\r]*\n|\.[ \t\r]*\n(?![ \t])"
_CITING = r"[0-9]{4}[a-z]?\),? \p{Ll}+ \p{Ll}"  # Hale, R. (2019) argues that
_LONGEST_ENTRY, _LONGEST_GAP, _SHORT_ENTRY = 500, 120, 200
_MARKS_A_WORD = 0.22  # prose has about half as many
_WHOLE_TEXT = 0.95


def are_references(texts: pl.Series, sentences: Sentences) -> Array:
    """Which sentences lie in a list of references. A text that is nothing else has none."""
    found = np.zeros(len(sentences.owners), bool)
    dated = texts.str.contains(_DATE).arg_true()
    some = texts.gather(dated)
    for number in dated.filter(some.str.contains(_HEADING) | (some.str.count_matches(_START) > 1)):
        text, own = texts[number], slice(*sentences.firsts[number : number + 2])
        lists = list(_lists(text))
        if sum(end - start for start, end in lists) < _WHOLE_TEXT * len(text.strip()):
            middles = (sentences.starts[own] + sentences.ends[own]) // 2
            for start, end in lists:
                found[own] |= (start <= middles) & (middles < end)
    return found


def _lists(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each list."""
    headings = {found.start(1): found.end() for found in regex.finditer(_HEADING, text)}
    starts = {found.start(1) for found in regex.finditer(_START, text)}
    cuts = {*headings, *headings.values(), *starts, *(found.end() for found in regex.finditer(_END, text)), len(text)}
    first = last = dated = 0  # of the list so far
    for start, end in pairwise(sorted(cuts)):
        is_near = last > first and start - last <= _LONGEST_GAP
        if start not in headings and not _is_entry(text[start:end], start in starts, is_near and first in headings):
            continue
        if start in headings or not is_near:
            if dated + (first in headings) > 1:
                yield first, last
            first, dated = start, 0
        last, dated = end, dated + bool(regex.search(_DATE, text[start:end]))
    if dated + (first in headings) > 1:
        yield first, last


def _is_entry(piece: str, has_author: bool, has_heading: bool) -> bool:
    if not (has_author or has_heading):
        return False
    dates = len(regex.findall(_DATE, piece))
    if len(piece) > _LONGEST_ENTRY * max(dates, 1) or regex.search(_CITING, piece):
        return False
    has_fields = len(regex.findall(r"[.,:;()\[\]，：]", piece)) >= _MARKS_A_WORD * len(piece.split())
    if has_author and has_fields:
        return True
    return has_heading and dates > 0 and (has_fields or len(piece) <= _SHORT_ENTRY)
