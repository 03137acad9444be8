"""The lines of text on a PDF page, with their positions."""

import ctypes
import math
import re
import unicodedata
from itertools import repeat
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
import regex

_LINE_END_HYPHEN = "\x02"  # PDFium writes this in place of the hyphen and the line break
_PIECE = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?(?: *\x02)?")
_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")  # with Arabic letter forms and Kangxi radicals
_TEX_LIGATURE = re.compile(r"(?<=[A-Za-z])[\x1b-\x1f]|[\x1b-\x1f](?=[a-z])")  # ff to ffl in TeX's bitmap fonts
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")  # PDFium reverses the letters of the ligature lam-alef
_NO_CHARACTER = regex.compile(r"[\p{Cc}\p{Co}\ufffd-\uffff]")  # glyphs whose font does not say what they stand for
_NO_WORDS = regex.compile(r"(?V1)(?:[[\p{Cc}\p{Co}\ufffd-\uffff]--\s] ?){8}")  # fewer are bullets or signs in a formula
_LOOSE_ACCENT = re.compile(r"([¨´ˆ˜ˇ˘˚˝¸]|(?<=\w)`) ?([A-Za-zı])")  # TeX draws an accent, and then its letter
_COMBINING = dict(zip("¨´ˆ˜ˇ˘˚˝¸`", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u030b\u0327\u0300", strict=True))
_OUTER_SHARE = 0.2

Box = tuple[float, float, float, float]  # left, bottom, right, top


class Line(NamedTuple):
    """A line. Positions are in points; `start` and `end` grow in the direction of writing, and `y` upwards."""

    text: str
    page: int
    start: float
    end: float
    y: float
    size: float
    is_outer: bool = False  # whether it is near the top or the bottom of the page, where a header or footer may be


def lines_of(text_page: Any, page: int, box: Box) -> tuple[list[Line], bool]:
    """The lines in the order in which they were drawn, and whether words could not be decoded.

    There are no lines if most characters cannot be decoded. `box` is the page's.
    """
    codes = map(pdfium.FPDFText_GetUnicode, repeat(text_page), range(pdfium.FPDFText_CountChars(text_page)))
    text = "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])
    text = _TEX_LIGATURE.sub(lambda found: chr(ord(found[0]) - 0x1B + 0xFB00), text)
    text = _ALEF_LAM.sub(lambda found: found[0][::-1] if _is_one_glyph(text_page, found.start()) else found[0], text)
    if 2 * len(_NO_CHARACTER.findall(visible := "".join(text.split()))) > len(visible):
        return [], False
    lines: list[Line] = []
    for piece in _PIECE.finditer(text):
        line = _placed(text_page, piece, page, box)
        if lines and _is_same_line(last := lines[-1], line):  # PDFium also breaks at a superscript
            longer = max(last, line, key=lambda each: len(each.text))
            space = " " * (line.start - last.end > 0.2 * longer.size)
            lines[-1] = longer._replace(text=last.text + space + line.text, start=last.start, end=line.end)
        else:
            lines.append(line)
    has_lost_words = bool(_NO_WORDS.search(text))
    return [line._replace(text=text) for line in lines if (text := _readable(line.text))], has_lost_words


def _is_one_glyph(text_page: Any, index: int) -> bool:
    """Whether this character and the next are drawn in the same place."""
    first, second = pdfium.FS_RECTF(), pdfium.FS_RECTF()
    pdfium.FPDFText_GetLooseCharBox(text_page, index, first)
    pdfium.FPDFText_GetLooseCharBox(text_page, index + 1, second)
    return bytes(first) == bytes(second)


def _placed(text_page: Any, piece: re.Match[str], page: int, page_box: Box) -> Line:
    middle = piece.start() + len(piece[0][: len(piece[0]) // 2 + 1].rstrip()) - 1
    matrix, box = pdfium.FS_MATRIX(), pdfium.FS_RECTF()
    pdfium.FPDFText_GetMatrix(text_page, middle, matrix)
    size = abs(pdfium.FPDFText_GetFontSize(text_page, middle)) * math.hypot(matrix.c, matrix.d)
    angle = math.atan2(matrix.b, matrix.a)
    cos, sin = math.cos(angle), math.sin(angle)
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(text_page, middle, x, y)
    edges = []
    for index in (piece.start(), piece.end() - 1):
        pdfium.FPDFText_GetLooseCharBox(text_page, index, box)
        edges += [box.left * cos + box.bottom * sin, box.right * cos + box.top * sin]
    if edges[0] > edges[2]:  # written from right to left
        edges = [-edge for edge in edges]
    height = y.value * cos - x.value * sin
    corners = [up * cos - across * sin for across in page_box[::2] for up in page_box[1::2]]
    is_outer = min(height - min(corners), max(corners) - height) < _OUTER_SHARE * (max(corners) - min(corners))
    return Line(piece[0], page, min(edges), max(edges), height, round(size, 1) or 1.0, is_outer)


def _is_same_line(last: Line, line: Line) -> bool:
    size = max(last.size, line.size)
    return abs(last.y - line.y) < 0.6 * size and -size < line.start - last.end < 2 * size


def _readable(text: str) -> str:
    text = " ".join(text.replace(_LINE_END_HYPHEN, "-").split())
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = re.sub("\u00ad$|[\u2010\u2011]", "-", text).replace("\u00ad", "")
    return " ".join(_NO_CHARACTER.sub("", _LOOSE_ACCENT.sub(_accented, text)).split())


def _accented(found: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", found[2].replace("ı", "i") + _COMBINING[found[1]])
    is_apostrophe = found[1] in "´`" and found[2] not in "aeiouıAEIOU"
    return letter if len(letter) == 1 and not is_apostrophe else found[0]
