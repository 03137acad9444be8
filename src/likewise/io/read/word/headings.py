"""Tell which paragraphs of a Word file are headings."""

import re
from xml.etree.ElementTree import Element

from likewise.io.read.word.styles import attribute

# This starts a heading's line until the outline is made. XML cannot hold it.
HEADING_MARK = "\x01"
_USUAL_STYLE = re.compile(r"(?i)heading ?[1-9]|title")
# A style's id is in the author's language, but the name of a built-in style is always in English.
_STYLE = re.compile(r'styleId="([^"<>]*)"[^<>]*>\s*<(?:\w+:)?name (?:\w+:)?val="([^"<>]*)"')
_BODY_LEVEL = "9"


class HeadingStyles:
    """The styles of headings. Their XML is only scanned, since it is often longer than the document."""

    def __init__(self, styles: bytes) -> None:
        named = _STYLE.findall(styles.decode(errors="replace"))
        self._ids = {key for key, name in named if _USUAL_STYLE.fullmatch(name)}

    def is_heading(self, paragraph: Element) -> bool:
        """Whether a paragraph has a heading's style, or a level in the outline."""
        if (formats := paragraph.find("{*}pPr")) is None:
            return False
        if level := attribute(formats.find("{*}outlineLvl"), "val"):
            return level != _BODY_LEVEL
        style = attribute(formats.find("{*}pStyle"), "val") or ""
        return style in self._ids or bool(_USUAL_STYLE.fullmatch(style))
