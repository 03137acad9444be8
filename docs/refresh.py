"""Bring the docs up to date: `python docs/refresh.py`.

It writes docs/commands.md from the command's help and docs/python-reference.md from the docstrings, and it runs each
`console` block to fill in its output.
A test fails if this would change anything.
"""

import contextlib
import inspect
import io
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import typer

import likewise
from likewise.cli.main import COMMANDS, app, main
from likewise.combinations import RULES, spelled

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Said only on a machine's first run.
FIRST_RUN = ("Compiling", "Fetching", "Embedding")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def option_row(option):
    flags = ", ".join(sorted(set(option.opts) - {"--k"}, key=len))
    usage = option.metavar if option.param_type_name == "argument" else f"{flags} {option.metavar or ''}".strip()
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{usage}`", option.help)) + " |"


def rule_rows():
    for job, rules in RULES.items():
        for rule in rules if job in COMMANDS else ():
            when = [
                f"{word} {spelled(terms.split())}"
                for word, terms in (("without", rule.needs), ("with", rule.not_with))
                if terms
            ]
            yield f"| `{job}` | {spelled(rule.options.split(), ', ')} | {', or '.join(when) or 'at all'} |"


def command_reference():
    head = ["", "| Option | Meaning |", "|---|---|"]
    lines = ["# Commands", "", "`python docs/refresh.py` writes this page from `likewise --help`."]
    shared = {}
    for name, command in commands(typer.main.get_command(app)):
        own, panels = [], {}
        for option in command.params:
            panel = getattr(option, "rich_help_panel", None)
            if panel:
                shared.setdefault(panel, {})[option_row(option)] = None
                panels.setdefault(panel, []).append(f"`{option.opts[0]}`")
            else:
                own.append(option_row(option))
        lines += ["", f"## `likewise {name}`", "", " ".join(command.help.split()), *head, *own]
        for panel, flags in panels.items():
            taken = ", ".join(flags) if panel in ("Results", "Scale") else "See below."
            lines.append(f"| [{panel}](#{panel.lower()}) | {taken} |")
    for panel, rows in shared.items():
        lines += ["", f"## {panel}", *head, *rows]
    lines += ["", "## Options that have no effect", "", "Each of these is an error, in Python and over HTTP too."]
    lines += ["The settings that a `Collection` was made with are not checked again by its methods.", ""]
    lines += ["| Command | Options | Have no effect |", "|---|---|---|", *rule_rows()]
    return "\n".join(lines) + "\n"


def public_names():
    for name in likewise.__all__:
        if not name.endswith("Error"):
            yield name, getattr(likewise, name)
    for owner in (likewise.Collection, likewise.Vectorizer):
        members = inspect.getmembers(owner, lambda member: callable(member) or isinstance(member, property))
        yield from ((f"{owner.__name__}.{name}", member) for name, member in members if not name.startswith("_"))


def docstring(member):
    """A member's docstring. That of `Collection` also gets the parameters and errors of its constructor."""
    more = inspect.getdoc(member.__init__).partition("\n\n")[2] if member is likewise.Collection else ""
    return f"{inspect.getdoc(member)}\n\n{more}".strip()


def python_reference():
    lines, seen = ["# Python reference", "", "`python docs/refresh.py` writes this page from the docstrings."], set()
    for name, member in sorted(public_names(), key=lambda pair: (pair[0][0].islower(), pair[0])):
        text, call = docstring(member), ""
        if "." in name and member is getattr(likewise, short := name.partition(".")[2], None):
            lines += ["", f"## `{name}`", "", f"[`{short}`](#{short}) with this collection as its first argument."]
            continue
        if callable(member):
            own = [each for each in inspect.signature(member).parameters.values() if each.name != "self"]
            call = f"({', '.join(each.name + '=' * (each.kind is each.KEYWORD_ONLY) for each in own)})"
        text, *outcomes = re.split(r"\n+(?=Returns:|Raises:)", text)
        text, _, described = text.partition("\n\nArgs:\n")
        text = re.sub(r"^>>> .*(\n.+)*", r"```pycon\n\g<0>\n```", text, flags=re.MULTILINE)
        lines += ["", f"## `{name}`", *(["", f"`{name.rpartition('.')[2]}{call}`"] if call else []), "", text]
        if rows := [row.strip() for row in described.splitlines() if row.strip() not in seen]:
            cells = (row.replace("|", "\\|").split(": ", 1) for row in rows)
            lines += [
                "",
                "| Parameter | Meaning |",
                "|---|---|",
                *(f"| `{key}` | {meaning} |" for key, meaning in cells),
            ]
            seen.update(rows)
        for outcome in outcomes:
            lines += ["", re.sub(r"^\w+:", r"**\g<0>**", " ".join(outcome.split()))]
    lines[2] += (
        " A parameter is described where it first occurs. Every error is a `LikewiseError`, which is a `ValueError`."
        " One is also raised for an option that is unknown, has an invalid value, or"
        " [would have no effect](commands.md#options-that-have-no-effect)."
    )
    return "\n".join(lines) + "\n"


def transcript(block):
    lines = []
    for command in re.findall(r"^\$ (.*)$", block, re.MULTILINE):
        program, *arguments = shlex.split(command)
        out, err = Terminal(), io.StringIO()
        if program == "cat":
            out.write(Path(arguments[0]).read_text())
        else:
            with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), contextlib.suppress(SystemExit):
                main(arguments)
        notices = [line for line in err.getvalue().splitlines() if not line.startswith(FIRST_RUN)]
        lines += [f"$ {command}", *notices, *out.getvalue().splitlines()]
    return "```console\n" + "\n".join(lines) + "\n```"


def refreshed(page):
    """The page as it should be. Its `python` blocks are run too, in order, in a scratch folder."""
    if page.name == "commands.md":
        return command_reference()
    if page.name == "python-reference.md":
        return python_reference()
    names = {}

    def run(block):
        if block[1] == "console":
            return transcript(block[2])
        with contextlib.redirect_stdout(io.StringIO()):
            exec(block[2], names)
        return block[0]

    plain_terminal = mock.patch.dict(
        os.environ, {"COLUMNS": "118", "LINES": "50", "TTY_COMPATIBLE": "0", "FORCE_COLOR": ""}
    )
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), plain_terminal:
        shutil.copytree(ROOT / "examples", "examples")
        return re.sub(r"```(console|python)\n(.*?)```", run, page.read_text(), flags=re.DOTALL)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page))
