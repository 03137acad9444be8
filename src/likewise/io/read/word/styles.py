"""Tell which runs of a Word file are hidden: by their own format, or by a style."""

from xml.etree.ElementTree import Element


def attribute(element: Element | None, name: str) -> str | None:
    """An attribute in any namespace, since Strict and Transitional files differ in theirs."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), None)


def _hides(owner: Element) -> bool | None:
    """What a run or a style says itself. None if it says nothing."""
    vanish = owner.find("{*}rPr/{*}vanish")
    return None if vanish is None else attribute(vanish, "val") not in ("0", "false", "off")


class HidingStyles:
    """The styles that hide their text, or are based on one that does."""

    def __init__(self, styles: Element | None) -> None:
        self._names: set[str] = set()
        heirs: dict[str | None, list[str]] = {}
        pending: list[str] = []
        for style in () if styles is None else styles.iterfind("{*}style"):
            name, hides = attribute(style, "styleId"), _hides(style)
            if name and hides:
                pending.append(name)
            elif name and hides is None:
                heirs.setdefault(attribute(style.find("{*}basedOn"), "val"), []).append(name)
        while pending:
            self._names.add(name := pending.pop())
            pending += heirs.pop(name, ())

    def hide_paragraph(self, paragraph: Element) -> bool:
        """Whether a paragraph's style hides its runs."""
        return bool(self._names) and attribute(paragraph.find("{*}pPr/{*}pStyle"), "val") in self._names

    def hide_run(self, run: Element, by_paragraph: bool) -> bool:
        """A run's own format decides. Else its style toggles that of its paragraph, as it does for italics."""
        if (hides := _hides(run)) is not None:
            return hides
        return bool(self._names) and by_paragraph != (attribute(run.find("{*}rPr/{*}rStyle"), "val") in self._names)
