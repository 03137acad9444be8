"""The entry point: it lists the commands, and turns errors into messages."""

import atexit
import gc
import io
import os
import re
import signal
import sys
from typing import Annotated

import typer

from likewise.cli import asking, copying, evaluating, grouping, indexing, inspecting, linking, serving, standardizing
from likewise.cli.options import StrictCommand
from likewise.cli.terminal import say, show_notices
from likewise.errors import LikewiseError, for_command

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    asking.similar,
    asking.search,
    asking.neighbors,
    asking.recommend,
    asking.also_liked,
    linking.duplicates,
    linking.match,
    standardizing.standardize,
    copying.passages,
    grouping.topics,
    evaluating.evaluate,
    serving.serve,
    inspecting.compare,
    inspecting.weights,
    inspecting.words,
    inspecting.matrix,
):
    app.command(cls=asking.SearchCommand if command is asking.search else StrictCommand)(command)
app.add_typer(indexing.app, name="index")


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
    """Run a command. A mistake of the user's ends in one sentence and status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    show_notices()
    if arguments is None:
        arguments = [_readable(argument) for argument in sys.argv[1:]]
        # Imports and rows make many objects and few cycles. Looking for those less often saves a tenth of a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # so that drafts are cleared away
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
