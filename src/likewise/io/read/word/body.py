"""The text of the elements in one part of a Word file. An element that is not known here gives the text inside it."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from likewise.io.read.word.headings import HEADING_MARK, HeadingStyles
from likewise.io.read.word.styles import HidingStyles, attribute

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, the pronunciation above a word, and formats, whose tab stops are also named "tab".
_UNSEEN = frozenset({"del", "moveFrom", "rt", "rPr", "pPr", "sdtPr", "tblPr", "trPr", "tcPr", "sectPr"})
_DELETED = {"tr": "{*}trPr/{*}del", "tc": "{*}tcPr/{*}cellDel"}
_EQUATION_PARTS = frozenset({"e", "num", "den", "sub", "sup", "deg", "lim", "fName", "oMath"})
_LINKS = frozenset(
    {"footnoteReference", "endnoteReference", "altChunk", "relIds", "chart", "OLEObject", "subDoc", "control"}
)
# The characters that the font Symbol draws, by their codes, as far as they are letters or common signs.
_SYMBOL = {
    **{code: chr(code) for code in range(0x20, 0x40)},
    **dict(enumerate("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", 0x41)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ", 0x61)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA0)),
    0x22: "∀",
    0x24: "∃",
    0x27: "∍",
}


class Body:
    """Reads one body or note. `follow` takes a link to other content, and gives the text in its place."""

    def __init__(self, styles: HidingStyles, headings: HeadingStyles, follow: Callable[[str, Element], str]) -> None:
        self._styles, self._headings, self._follow = styles, headings, follow
        self._pieces: list[str] = []
        self._boxes: list[str] = []  # text boxes come after the paragraph that holds them

    def text(self, root: Element) -> str:
        """The text inside an element, with a line feed after each paragraph."""
        self._read_children(root, False)
        return "".join(self._pieces + self._boxes)

    def _read_children(self, element: Element, is_hiding: bool) -> None:
        for child in element:
            if (name := child.tag.rpartition("}")[2]) not in _UNSEEN:
                self._read(name, child, is_hiding)

    def _read(self, name: str, element: Element, is_hiding: bool) -> None:
        """`is_hiding` says whether the paragraph's style hides text."""
        if name == "t" and not len(element):  # that of a diagram holds paragraphs
            self._pieces.append(element.text or "")
        elif name == "r":
            if not self._styles.hide_run(element, is_hiding):
                self._read_children(element, is_hiding)
        elif name == "p":
            self._read_paragraph(element)
        elif name in _CHARACTERS:
            self._pieces.append(_CHARACTERS[name])
        elif name == "sym":
            is_symbol = attribute(element, "font") == "Symbol"  # other such fonts draw pictures
            self._pieces.append(
                _SYMBOL.get(int(attribute(element, "char") or "0", 16) & 0xFF, " ") if is_symbol else " "
            )
        elif name == "ddList":
            self._pieces.append(_chosen_entry(element))
        elif name in _LINKS:
            (self._pieces if name == "altChunk" else self._boxes).append(self._follow(name, element))
        elif name == "txbxContent":
            self._boxes.append(Body(self._styles, self._headings, self._follow).text(element))
        elif name == "textpath":  # WordArt
            self._boxes.append(element.get("string", "") + "\n")
        elif name == "AlternateContent":
            self._read_alternative(element, is_hiding)
        elif name not in _DELETED or element.find(_DELETED[name]) is None:
            gap = " " * (name in _EQUATION_PARTS)
            self._pieces.append(gap)
            self._read_children(element, is_hiding)
            self._pieces.append(gap)

    def _read_paragraph(self, paragraph: Element) -> None:
        if self._headings.is_heading(paragraph):
            self._pieces.append(HEADING_MARK)
        self._read_children(paragraph, self._styles.hide_paragraph(paragraph))
        if paragraph.find("{*}pPr/{*}rPr/{*}del") is None:  # else it runs on into the next
            self._pieces += ["\n", *self._boxes]
            self._boxes = []

    def _read_alternative(self, element: Element, is_hiding: bool) -> None:
        """Read one form of the same content. The newer form may lack the text, and so may the fallback."""
        forms = [form for form in element if form.find(".//{*}t") is not None] or list(element)
        if forms:
            self._read_children(forms[0], is_hiding)


def _chosen_entry(choices: Element) -> str:
    """A form's drop-down list has no text. It holds its entries, and the number of the chosen one."""
    entries = choices.findall("{*}listEntry")
    chosen = int(attribute(choices.find("{*}result"), "val") or 0)
    return (attribute(entries[chosen], "val") or "") if 0 <= chosen < len(entries) else ""
