"""Choose the few lines of a text that best show a query's words."""

from typing import NamedTuple

from likewise.search.highlighting import Highlighter, Probe, lowered

MOST_CHARACTERS = 300
_ROOM = MOST_CHARACTERS - 2  # beside an ellipsis at each end
# So many matches of the rarest word are tried, and the other words count if they lie so near it.
_MOST_MATCHES, _NEAR = 30, 130
_LEAD = 80  # the most characters before the first match
_LONGEST_WORD = 25


class Window(NamedTuple):
    """From the first match to the last. `weight` is that of the distinct words in it."""

    weight: float
    start: int
    stop: int


NO_MATCH = Window(0, 0, 0)


def best_window(text: str, probes: list[Probe], highlighter: Highlighter) -> Window:
    """The place where the first of the probes that the text has is near most of the others."""
    text, find, size = lowered(text), highlighter.find, len(text)
    others, anchor = [probe for probe in probes if probe.prefix in text], None
    while others and not anchor:
        anchor = find(text, rarest := others.pop(0), 0, size)
    best = NO_MATCH
    for _ in range(_MOST_MATCHES):
        if not anchor:
            break
        (start, stop), weight, missing = anchor, rarest.weight, False
        low, high = max(start - _NEAR, 0), start + _NEAR
        for probe in others:
            if span := find(text, probe, low, high):
                start, stop, weight = min(start, span[0]), max(stop, span[1]), weight + probe.weight
            else:
                missing = True
        if weight > best.weight:
            best = Window(weight, start, stop)
        anchor = find(text, rarest, anchor[1], size) if missing else None
    return best


def snippet(text: str, window: Window) -> str:
    """The window with the words around it, on one line. It starts with a sentence, if one starts just before."""
    if len(text) <= MOST_CHARACTERS:
        return _on_one_line(text)
    _, first, last = window
    start = max(first - min(_LEAD, max(_ROOM - last + first, 0) // 2), 0)
    if start > len(text) - _ROOM:
        start = len(text) - _ROOM
    if start and (end := text.find(". ", start, first)) >= 0:
        start = end + 2
    elif start:
        start = text.find(" ", start - 1, min(start + _LONGEST_WORD, first)) + 1 or start
    stop = start + _ROOM
    if stop < len(text) and (end := text.rfind(" ", max(stop - _LONGEST_WORD, last), stop + 1)) >= 0:
        stop = end
    return "…" * (start > 0) + _on_one_line(text[start:stop]) + "…" * (stop < len(text))


def _on_one_line(text: str) -> str:
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())
