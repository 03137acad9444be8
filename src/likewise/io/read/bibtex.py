"""Read the entries of a BibTeX file."""

import logging
import re
from collections.abc import Iterator

import polars as pl
from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.library import Library
from bibtexparser.middlewares import default_parse_stack
from bibtexparser.middlewares.names import split_multiple_persons_names
from pylatexenc import latex2text

from likewise.errors import LikewiseError
from likewise.io.read.record_rows import REFERENCE_COLUMNS, Record, table_of
from likewise.io.read.streams import Content, text_lines
from likewise.notices import log

_COLUMNS = {
    "author": "authors", "editor": "editors", "number": "issue", "journaltitle": "journal",
    # These would be taken for the entry's own key and type, or for the row's id.
    "key": "sort_key", "type": "subtype", "id": "record_id",
}  # fmt: skip
_NOT_LATEX = ("url", "doi", "file", "pdf", "eprint")
_MACROS = latex2text.get_default_latex_context_db()
_MACROS.set_unknown_macro_spec(latex2text.MacroTextSpec("", lambda node: node.latex_verbatim() + " "))
_MACROS.add_context_category(
    "as written",
    [latex2text.MacroTextSpec(name, lambda node: node.latex_verbatim()) for name in ("url", "cite", "ref")],
    prepend=True,
)
_LATEX = latex2text.LatexNodes2Text(_MACROS, math_mode="verbatim")

for _library in ("bibtexparser", "pylatexenc"):  # they would print their own warnings
    logging.getLogger(_library).addHandler(logging.NullHandler())


def read(content: Content) -> Iterator[pl.DataFrame]:
    """A row for each entry. Entries may share a key, as they do in files that were joined."""
    name = content.opened.name
    text = "".join(content.lines or text_lines(content.opened, content.settings.encoding))
    keys: list[str] = []
    library = Library()
    for block in _blocks(text, name):
        if isinstance(block, model.Entry):
            keys.append(block.key)
            block.key = str(len(keys))
            library.add(block)
        elif isinstance(block, model.String) and block.key not in library.strings_dict:
            library.add(block)
    if not keys:
        raise LikewiseError(f"{name} has no BibTeX entries. Each must start as '@article{{key,' does.")
    for step in default_parse_stack(allow_inplace_modification=True):
        library = step.transform(library)
    yield table_of(map(_record, keys, library.entries), REFERENCE_COLUMNS, name)


def _blocks(text: str, name: str) -> Iterator[model.Block | None]:
    for block in parse_string(text, parse_stack=[]).blocks:
        line = (block.start_line or 0) + 1
        if isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            yield block.ignore_error_block
        elif isinstance(block, model.ParsingFailedBlock):
            raise LikewiseError(f"The entry at line {line} of {name} is broken. Check its braces, quotes and commas.")
        elif isinstance(block, model.ImplicitComment) and re.search(r"(?m)^[^%\n]*=\s*[{\"]", block.comment):
            log.warning("Left out the fields at line %s of %s, which are outside any entry.", line, name)
        else:
            yield block


def _record(key: str, entry: model.Entry) -> Record:
    yield from (("key", key), ("type", entry.entry_type))
    for field in entry.fields:
        name, value = field.key.lower(), " ".join(str(field.value).split())
        column = _COLUMNS.get(name, name)
        if name in _NOT_LATEX:
            yield column, value.replace("\\_", "_")
        elif name == "pages":
            yield column, re.sub(r" ?-+ ?", "-", value)
        elif name in ("author", "editor"):
            yield from ((column, _plain(person)) for person in split_multiple_persons_names(value))
        else:
            yield column, _plain(value)


def _plain(latex: str) -> str:
    """The text that LaTeX would print. Formulas and unknown commands stay as they are written."""
    if not re.search(r"[\\$~]|--", latex):
        return latex.replace("{", "").replace("}", "")
    escaped = re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", latex)  # a bare % would hide the rest
    try:
        return " ".join(_LATEX.latex_to_text(escaped).split())
    except (LookupError, AttributeError, TypeError, ValueError, RecursionError):  # a command without its arguments
        return latex
