"""Take HTML out of texts, and leave the tags that a text only names, as in "Crash when <select> is empty"."""

import html
import re
from collections import defaultdict
from collections.abc import Callable

import polars as pl

# Both Python and Polars read these patterns, so they hold no look-around and no back-reference.
_INLINE = """
    a abbr acronym b bdi bdo big cite code del dfn em font i ins kbd mark nobr q s samp small span strike strong sub sup
    time tt u var wbr
"""
_BLOCKS = """
    address area article aside audio base blockquote body br button canvas caption center col colgroup dd details dialog
    div dl dt embed fieldset figcaption figure footer form h[1-6] head header hgroup hr html iframe img input label
    legend li link main menu meta nav noscript object ol optgroup option p param picture pre rp rt ruby script section
    select source style summary svg table tbody td template textarea tfoot th thead title tr track ul video
"""
_UNSEEN = ("script", "style", "svg", "template")
# HTML's own names, and custom elements. So List<String> and <ann@example.org> are no tags.
_NAME = "(?:" + "|".join([*_INLINE.split(), *_BLOCKS.split(), "[a-z][a-z0-9]*[-:][a-z0-9-]+"]) + ")"
_REST = r'(?:[ \t\r\n](?:[^<>"]|"[^"]*")*|/)?>'
_TAG = rf'(?:</?{_NAME}{_REST}|<[a-z]+ [a-z:-]+="[^"]*"{_REST})'
_BREAK = r"<[bB][rR] ?/?>"
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"

# Signs of real HTML: an end tag or a break that touches text, an address, a paragraph's first word.
_SURELY_HTML = (
    rf"""(?i)[^ \t\r\n`'"(/]</{_NAME}>|[^ `'"(]{_BREAK}|{_BREAK}[^ `'"),.]|<!doctype html[^<>]*>\s*<"""
    r"|<(?:a|img) [^<>]*(?:href|src) ?=|<(?:p|li)(?: [^<>]*=[^<>]*)?>(?:[a-z0-9<]|\s*(?-i:[A-Z]))"
    r"|[.!?]\s*<(?:p|hr ?/?)>"
)
# A tag stands in a sentence as a word would if it has such text before and after it.
_AS_A_WORD = ((r"""[^ \t\r\n>] ["'(]?""", r"""(?:[ \r\n"'),.:;?!]|</|$)"""), (r"(?:^|[ \n>])", r"[,:]? [^ \r\n<]"))
_IN_A_SENTENCE = "|".join(before + _TAG + after for before, after in _AS_A_WORD)
# In `a<b and c>d`, bare words follow the name. An element has attributes with values there, or else an end tag.
_BARE_WORDS = rf"<{_NAME}\s+[^\s<>=]+\s+[^\s/>]"
# These need no end tag, so they are common alone between words.
_UNCLOSED = ("br", "hr", "p", "li", "td", "th", "tr", "dd", "dt", "img")
# Inside these, a tag with attributes is a control or a resource, even if it stands between words.
_PAGE_PARTS = ("html", "head", "body", "form", "label")
_QUOTED = (
    r"`<[^`]*`|```(?s:.*?)```|<[^<>]{1,20}> (?:tag|element)s?(?:[^a-z]|$)"
    r"| <[a-z0-9]+>(?: and | or | ?\.\.\. ?)?</[a-z0-9]+>[ ,.]"
)
_MORE_THAN_BREAKS = rf"<(?:[!/?ac-zAC-Z]|[bB][^rR]|[bB][rR](?:[^ />]| [^/>]| ?/?>(?:`| tag| element)))|{_ENTITY}"
_SPACING = "|".join(
    [
        *(rf"<{name}{_REST}.*?</{name}\s*>" for name in _UNSEEN),
        r"<!--.*?-->|<!doctype[^<>]*>|<\?xml[^<>]*>",
        f"(?:{_BREAK})+|{_TAG}",
    ]
)


def without_html(texts: pl.Series, gap: str = " ") -> pl.Series:
    """The texts as a reader sees them. Inline tags vanish, other tags become a `gap`, and entities their characters."""
    rows = texts.str.contains(_MORE_THAN_BREAKS).arg_true()
    if len(rows) == len(texts):
        return _stripped(texts, gap)
    unbroken = texts.str.replace_all(f"(?:{_BREAK})+", gap)
    return unbroken.scatter(rows, _stripped(texts.gather(rows), gap)) if len(rows) else unbroken


def protected(texts: pl.Series) -> pl.Series:
    """Escape the plain texts that `without_html` would otherwise change."""
    return _changed(texts, without_html(texts) != texts, lambda text: html.escape(text, quote=False))


def _stripped(texts: pl.Series, gap: str) -> pl.Series:
    may_name_tags = texts.str.contains(f"(?i){_IN_A_SENTENCE}|{_QUOTED}|{_BARE_WORDS}") | ~texts.str.contains(
        _SURELY_HTML
    )
    texts = _changed(texts, may_name_tags, _with_named_tags_escaped)
    texts = texts.str.replace_all(r"(?i)([0-9])<sup>([-0-9])", "${1}^${2}")  # ten squared is not 102
    texts = texts.str.replace_all(rf"(?i)</?(?:{'|'.join(_INLINE.split())}){_REST}", "")
    texts = texts.str.replace_all(f"(?is){_SPACING}", gap)
    entity = re.compile(_ENTITY)
    return _changed(texts, texts.str.contains(_ENTITY), lambda text: entity.sub(lambda m: html.unescape(m[0]), text))


def _changed(texts: pl.Series, chosen: pl.Series, change: Callable[[str], str]) -> pl.Series:
    rows = chosen.arg_true()
    return texts.clone().scatter(rows, [change(text) for text in texts.gather(rows)]) if len(rows) else texts


def _with_named_tags_escaped(text: str) -> str:
    """Escape tags that are only mentioned: all in plain text, and in HTML the unpaired ones inside a sentence.

    A comparison such as `a<b and c>d` is no tag, unless an end tag closes it.
    """
    if re.search(r"`|> (?:tag|element)|</", text):
        text = re.sub(f"(?i){_QUOTED}", lambda quoted: quoted[0].replace("<", "&lt;"), text)
    tags = {tag: re.split(r"[\s>]|/>", tag[0][1:].lower(), maxsplit=1)[0] for tag in re.finditer(f"(?i){_TAG}", text)}
    paired = _paired(tags)
    is_page = any(tags[tag] in _PAGE_PARTS for tag in paired)
    only_breaks = set(tags.values()) == {"br"}
    is_html = paired or only_breaks or re.search(_SURELY_HTML, text)

    def is_named(tag: re.Match[str], name: str) -> bool:
        if not is_html:
            return True
        if tag in paired:
            return False
        if _is_comparison(tag):
            return True
        if name in _UNCLOSED or (is_page and "=" in tag[0]):
            return False
        before, after = text[max(tag.start() - 3, 0) : tag.start()], text[tag.end() : tag.end() + 3]
        return any(re.search(rf"{left}\Z", before) and re.match(right, after) for left, right in _AS_A_WORD)

    named = [tag.start() for tag, name in tags.items() if is_named(tag, name)]
    return "&lt;".join(text[start + 1 : end] for start, end in zip([-1, *named], [*named, len(text)], strict=True))


def _is_comparison(tag: re.Match[str]) -> bool:
    return bool(re.match(_BARE_WORDS, tag[0], re.IGNORECASE)) and not re.search(r"""\w=["']""", tag[0])


def _paired(tags: dict[re.Match[str], str]) -> set[re.Match[str]]:
    """The end tags that close something, and what they close. They close a comparison only if nothing else is open."""
    opened: defaultdict[tuple[str, bool], list[re.Match[str]]] = defaultdict(list)
    paired = set()
    for tag, name in tags.items():
        if name[0] != "/":
            opened[name, _is_comparison(tag)].append(tag)
        elif starts := opened[name[1:], False] or opened[name[1:], True]:
            paired |= {starts.pop(), tag}
    return paired
