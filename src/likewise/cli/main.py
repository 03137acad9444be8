"""The entry point: it lists the commands, and turns errors into messages."""

import atexit
import gc
import io
import os
import re
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from likewise.cli import index
from likewise.cli.command import DiscreetGroup, StrictCommand
from likewise.cli.terminal import say, show_notices
from likewise.errors import LikewiseError, for_command

# Each is the function of that name in the file of that name. The file may also have its own parser, `Command`.
COMMANDS = (
    *("similar", "search", "neighbors", "recommend", "also_liked", "duplicates", "match", "merge", "standardize"),
    *("passages", "topics", "classify", "evaluate", "serve", "columns", "compare", "weights", "words", "matrix"),
)
app = typer.Typer(
    cls=DiscreetGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in COMMANDS:
    module = import_module(f"likewise.cli.{name}")
    app.command(cls=getattr(module, "Command", StrictCommand))(getattr(module, name))
app.add_typer(index.app, name="index")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"likewise {version('likewise')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find what is alike in texts and records, with exact scores and a reason for each."""


def _readable(argument: str) -> str:
    """In an ASCII locale, UTF-8 arguments arrive as escapes. A path needs them kept; any other text, decoded."""
    decoded = argument.encode(errors="surrogateescape").decode(errors="replace")
    is_path = decoded != argument and (os.path.lexists(argument) or re.search(r"\.[a-z]{2,8}$", argument))
    return argument if is_path else decoded


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error in the input or the options prints a message and exits with status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    show_notices()
    if arguments is None:
        arguments = [_readable(argument) for argument in sys.argv[1:]]
        # Imports and rows make many objects and few cycles. Looking for those less often saves a tenth of a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # so that temporary files are removed
    try:
        try:
            app(arguments, prog_name="likewise")
        finally:
            sys.stdout.flush()
    except LikewiseError as error:
        say(f"Error: {for_command(error.template)}")
        sys.exit(2)
    except MemoryError:
        say("Error: out of memory. Lower -k, raise --min-score, or use fewer items.")
        sys.exit(2)
    except OSError as error:
        # Python would try to flush once more on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            say(f"Error: {error}")
            sys.exit(2)
