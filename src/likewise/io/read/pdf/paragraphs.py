"""Join the lines of a PDF into paragraphs, and the halves of hyphenated words into words."""

from collections import Counter, defaultdict
from itertools import pairwise

import regex

from likewise.io.read.outlines import Outlined, Place
from likewise.io.read.pdf.text_lines import Line

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3000-\u30ff\uff00-\uff65]"
_IS_UNSPACED = regex.compile(_UNSPACED)
_FIRST_WORD = regex.compile(rf"{_UNSPACED}{{1,3}}|(?:(?!{_UNSPACED})\S)+")
_SENTENCE_END = regex.compile(r"(?r)[\p{Sentence_Terminal}:][\p{Pe}\p{Pf}\"']*\d{0,3}$")
_BULLETS = tuple("•◦▪■●‣")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LAST_HALF = regex.compile(r"(?r)([\p{L}\p{M}]+)-$")
_COMPOUND = regex.compile(r"\b([\p{L}\p{M}]+)-(?=([\p{L}\p{M}]+))")
_PREFIXES = ("non", "self", "well")
_RARE_BREAKS = 0.03  # the share of lines that end in a hyphen, in text that is not hyphenated
_HEADING_SIZE, _HEADING_CHARACTERS = 1.12, 150  # its least size over the body's, and its greatest length
_NUMBERED_HEADING = regex.compile(r"\d{1,2}(?:\.\d{1,2})+\.? \p{Lu}[^.]*\p{L}")
_NEAR_LINES = 4  # on each side, to find a column's edge


def body_size(lines: list[Line]) -> float:
    """The font size of most of the text."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def text_of(lines: list[Line]) -> Outlined:
    """The text, with a line feed between paragraphs, and where its headings and pages are."""
    paragraphs, body = _paragraphs(lines), body_size(lines)
    spelling = _Spelling([[line.text for line in each] for each in paragraphs])
    texts, places, start, page = [], [], 0, 0
    for each in paragraphs:
        pieces = [*(spelling.ended(line.text, following.text) for line, following in pairwise(each)), each[-1].text]
        texts.append(text := "".join(pieces))
        if _is_heading(text, each[0].size, body):
            places.append(Place(start, start + len(text)))
        for line, piece in zip(each, pieces, strict=True):
            if line.page != page:
                places.append(Place(start, start, page := line.page))
            start += len(piece)
        start += 1
    return Outlined("\n".join(texts), tuple(sorted(places)))


def _is_heading(text: str, size: float, body: float) -> bool:
    """Whether a paragraph is short, and either in large type or numbered like 2.1."""
    if len(text) > _HEADING_CHARACTERS or not any(len(word) > 1 for word in _WORD.findall(text)):
        return False
    return size > _HEADING_SIZE * body or (size >= body and bool(_NUMBERED_HEADING.fullmatch(text)))


def runs_on(above: Line, line: Line) -> bool:
    """Whether a sentence seems to go on from one line to another."""
    return not _SENTENCE_END.search(above.text) and line.text[0].isalpha() and not line.text[0].isupper()


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    """Footnotes and captions in small type come after the paragraph that they interrupt."""
    body, leading = body_size(lines), _leadings(lines)
    paragraphs: list[list[int]] = []
    in_body: list[int] = []  # the last paragraph that is not in small type
    for at, line in enumerate(lines):
        if in_body and at + 1 < len(lines) and _is_lone_header(lines[in_body[-1]], line, lines[at + 1]):
            paragraphs.append([at])
            continue
        is_small = line.size < 0.94 * body
        for paragraph in paragraphs[-1:] if is_small else [in_body, *paragraphs[-1:]]:
            if paragraph and _continues(lines, paragraph[-1], at, leading):
                paragraph.append(at)
                break
        else:
            paragraphs.append(paragraph := [at])
        if not is_small:
            in_body = paragraph
    return [[lines[at] for at in paragraph] for paragraph in paragraphs]


def _is_lone_header(above: Line, lone: Line, line: Line) -> bool:
    """Whether `lone` heads a page in the middle of a sentence. A header that never repeats is still in the text."""
    is_apart = above.page < lone.page == line.page and lone.y - line.y > 2.5 * line.size
    is_short = lone.end - lone.start < 0.7 * (above.end - above.start)
    return is_apart and is_short and line.text[0].islower() and not _SENTENCE_END.search(above.text)


def _leadings(lines: list[Line]) -> dict[float, float]:
    """For each font size, the usual distance from one line to the next."""
    steps = defaultdict(list)
    for above, line in pairwise(lines):
        if above.page == line.page and above.y - line.y > 0.8 * line.size:
            steps[above.size].append(above.y - line.y)
    return {size: min(sorted(own)[len(own) // 3], 3 * size) for size, own in steps.items()}


def _continues(lines: list[Line], before: int, at: int, leading: dict[float, float]) -> bool:
    """Whether the line `at` goes on with the paragraph that has reached the line `before`."""
    above, line = lines[before], lines[at]
    if line.text.startswith(_BULLETS):
        return False
    is_open = not _SENTENCE_END.search(above.text)
    is_below = above.page == line.page and above.y > line.y
    has_gap = is_below and above.y - line.y > 1.25 * leading.get(above.size, 1.2 * above.size)
    is_resized = abs(above.size - line.size) > 0.06 * above.size
    if is_open and (line.text[0].islower() or _LAST_HALF.search(above.text)):
        return not is_resized or (is_below and not has_gap and before == at - 1)
    if has_gap or is_resized or (is_below and before < at - 1):
        return False
    # A line ends early only at the end of a paragraph: else the next word would have been put on it.
    word = len(_FIRST_WORD.findall(line.text[:60])[0]) * (line.end - line.start) / len(line.text)
    if max(other.end for other in _column(lines, before)) - above.end > 1.3 * word + line.size:
        return False
    is_indented = line.start - min(other.start for other in _column(lines, at)) > 0.8 * line.size
    return is_open or not is_indented or (is_below and line.start < above.start + 0.8 * line.size)


def _column(lines: list[Line], at: int) -> list[Line]:
    """A line, and those near it in the same column."""
    line = lines[at]
    near = lines[max(at - _NEAR_LINES, 0) : at + _NEAR_LINES + 1]
    return [
        line,
        *(other for other in near if other.size == line.size and abs(other.start - line.start) < 5 * line.size),
    ]


class _Spelling:
    """The words that a document has within its lines. They tell a real hyphen from one that only ends a line."""

    def __init__(self, paragraphs: list[list[str]]) -> None:
        text = "\n".join(line for paragraph in paragraphs for line in paragraph).lower()
        self._compounds = Counter(_COMPOUND.findall(text))
        self._words = Counter(_WORD.findall(text))
        breaks = [halves for paragraph in paragraphs for pair in pairwise(paragraph) if (halves := _halves(*pair))]
        self._words.subtract(half.lower() for halves in breaks for half in halves)
        # Word does not hyphenate unless it is asked to, and then a line ends only at a real hyphen.
        is_rare = len(breaks) < _RARE_BREAKS * text.count("\n")
        self._hyphenates = not is_rare or any(self._words["".join(halves).lower()] > 0 for halves in breaks)

    def ended(self, line: str, following: str) -> str:
        """A line with what joins it to the next: a space, a hyphen or nothing."""
        if halves := _halves(line, following):
            is_chain = line[: -len(halves[0]) - 1].endswith("-") or following[len(halves[1]) :].startswith("-")
            return line if self._is_compound(*halves, is_chain and following != f"{halves[1]}-") else line[:-1]
        has_dash = line[-1] in "-–—" and line[-2:-1].isalnum()
        return line if has_dash or (_IS_UNSPACED.match(line[-1]) and _IS_UNSPACED.match(following)) else line + " "

    def _is_compound(self, first: str, second: str, is_chain: bool) -> bool:
        changes_case = first[-1].isupper() != second[0].isupper()
        first, second = first.lower(), second.lower()
        with_hyphen, without = self._compounds[first, second], self._words[first + second]
        if with_hyphen or without:
            return with_hyphen > without
        are_words = [len(half) > 2 and self._words[half] > 0 for half in (first, second)]
        if self._hyphenates:
            return changes_case or first in _PREFIXES or (is_chain and any(are_words))
        return changes_case or first in _PREFIXES or is_chain or any(are_words)


def _halves(line: str, following: str) -> tuple[str, str] | None:
    first = line.endswith("-") and _LAST_HALF.search(line)
    return (first[1], second[0]) if first and (second := _WORD.match(following)) else None
