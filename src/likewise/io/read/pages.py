"""Split a Markdown or HTML page into its title, its prose, and its code and links."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple

import polars as pl
from markdown_it import MarkdownIt

from likewise.io.formats import HTML, MARKDOWN
from likewise.io.read.outlines import Outline, joined
from likewise.values.markup import protected, without_html

PAGE_SUFFIXES = (*MARKDOWN.suffixes, *HTML.suffixes)
# Hugo's, Jekyll's and Zola's: a highlighted block with its code, and else just the tag.
_SHORTCODES = r"(?s)\{(?:%-?|\{[<%])\s*highlight\b.*?(?:end|/\s*)highlight\s*(?:-?%|[>%]\})\}|\{\{.*?\}\}|\{%.*?%\}"
_ADDRESS = re.compile(r"""(?i)<[a-z][^<>]*?\s(?:href|src)\s*=\s*("[^"]*"|'[^']*'|[^\s<>]+)""")
_URL = re.compile(r"https?://\S+")
# These stand around a heading until the outline is made. To Python they are spaces, so they change no word.
_OPEN, _CLOSE = "\x1c", "\x1d"
_MARKED = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_HEADING = re.compile(r"(?i)<h[1-6](?:\s[^<>]*)?>[^<]*(?:<(?!/?h[1-6][\s>])[^<]*)*</h[1-6]\s*>")
_MARKDOWN_PARSER = MarkdownIt("commonmark").enable("table")


class Page(NamedTuple):
    """The parts of a page, escaped so that `without_html` removes nothing more."""

    title: str
    text: str
    code_and_links: str
    outline: Outline


def read_page(source: str, is_markdown: bool) -> Page:
    """The parts of a page that has no front matter. Menus are left out."""
    headings: dict[str, str] = {}
    code: list[str] = []
    if "{{" in source or "{%" in source:
        whole = pl.Series([source]).str  # Polars takes linear time where a shortcode is never closed
        code, source = whole.extract_all(_SHORTCODES).item().to_list(), whole.replace_all(_SHORTCODES, " ").item()
    if is_markdown:
        headings, source, more = _from_markdown(source)
        code += more
    titles, source = _cut("title", source)
    _, source = _cut("nav", source)
    code += [html.unescape(address.strip("\"'")) for address in _ADDRESS.findall(source)]
    scripts, source = _cut("script", source)
    styles, source = _cut("style", source)
    blocks, source = _cut("pre", source)
    title = next(filter(None, [*titles, headings.get("h1"), *_cut("h1", source)[0]]), "")
    lower = "" if title else next(iter(headings.values()), "") or "".join(_cut("h[2-6]", source)[0][:1])
    parts = [title, lower, _HEADING.sub(rf"{_OPEN}\g<0>{_CLOSE}", source), *(f"<pre>{block}</pre>" for block in blocks)]
    title, lower, text, *blocks = _apply(without_html, parts)
    if lower and text.lstrip().startswith(lower.strip()):  # further down, it names only its section
        title = lower
    code += [*blocks, *scripts, *styles, *_URL.findall(text)]
    pieces = enumerate(_MARKED.split(_URL.sub("", text)))
    text, outline = joined(((" ".join(piece.split()), at % 2 == 1) for at, piece in pieces), " ").protected()
    title, code_and_links = _apply(protected, [" ".join(part.split()) for part in (title, " ".join(code))])
    return Page(title, text, code_and_links, outline)


def _apply(change: Callable[[pl.Series], pl.Series], texts: list[str]) -> list[str]:
    """Apply a change only if some text has a tag or an entity, since a call to polars is slow for one page."""
    return change(pl.Series(texts)).to_list() if any("<" in text or "&" in text for text in texts) else texts


def _cut(name: str, source: str) -> tuple[list[str], str]:
    """What the elements of this name hold, and the HTML without them."""
    parts = re.split(rf"(?i)<{name}(?:\s[^<>]*)?>([^<]*(?:<(?!/?{name}[\s>])[^<]*)*)</{name}\s*>", source)
    return parts[1::2], " ".join(parts[::2])


def _from_markdown(source: str) -> tuple[dict[str, str], str, list[str]]:
    """Each level's first heading and the prose, as HTML with only the author's own tags; then the code and links."""
    start = 0
    headings: dict[str, str] = {}
    listed: set[str] = set()
    prose: list[str] = []
    code: list[str] = []
    for block in _MARKDOWN_PARSER.parse(source):
        for token in block.children or [block]:
            # A long address may be defined once and used thousands of times, so each is listed once.
            for address in (str(token.attrs[name]) for name in ("href", "src") if name in token.attrs):
                code += [address] * (address not in listed)
                listed.add(address)
            if token.type in ("fence", "code_block", "image"):
                code += [token.info, token.content]
            elif token.type in ("html_block", "html_inline"):
                prose.append(token.content)
            else:
                prose.append("\n" if token.type.endswith("break") else html.escape(token.content, quote=False))
        if block.type == "heading_open":
            start = len(prose)
        elif block.type == "heading_close" and not headings.get(block.tag):
            headings[block.tag] = "".join(prose[start:]).strip()
        prose.append({"heading_open": f"{_OPEN}\n", "heading_close": f"\n{_CLOSE}\n"}.get(block.type, "\n"))
    return headings, "".join(prose), code
