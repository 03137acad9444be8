"""Give commands the options that `likewise.options` declares."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

from likewise.errors import LikewiseError, flag, for_command
from likewise.keywords import Option, declared, option_in
from likewise.settings import PER_TABLE

Command = TypeVar("Command", bound=Callable[..., None])
Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE", help="A table, a .txt, a folder, a pattern, a saved index, or - for standard input."
    ),
]


class StrictCommand(TyperCommand):
    """Refuses a second value for an option that takes one. Typer would keep the last and say nothing."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        met = self.make_parser(ctx).parse_args(list(args))[2]
        for option, count in Counter(met).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                advice = "Give it once."
                if ctx.info_name in ("match", "passages") and option.name in PER_TABLE:
                    advice = f"For a different value in each table, write `{option.opts[0]} LEFT=RIGHT`."
                raise LikewiseError(f"`{option.opts[0]}` takes one value, but is given {count} times. {advice}")
        return super().parse_args(ctx, args)


def takes(*groups: type) -> Callable[[Command], Command]:
    """Give a command the options of these TypedDicts, in its `**options`. Its own parameters may be options too."""

    def extend(command: Command) -> Command:
        own = [each for each in inspect.signature(command).parameters.values() if each.kind is not each.VAR_KEYWORD]
        parameters = [
            _parameter(each.name, option, each.default)
            if (option := option_in(each.annotation))
            else each.replace(kind=each.KEYWORD_ONLY)
            for each in own
        ]
        for name, option in declared(*groups).items():
            if option.metavar or option.kind is bool:
                parameters.append(_parameter(name, option, False if option.kind is bool else None))
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return extend


@cache
def _parameter(name: str, option: Option, default: Any) -> inspect.Parameter:
    kind: Any = list[str] if option.kind is list else option.kind
    flags = [flag(name), *(alias if alias.startswith("-") else f"--{alias}" for alias in option.aliases)]
    text = for_command(option.description) + " Repeatable." * (option.kind is list)
    info = typer.Option(*flags, metavar=option.metavar, help=text, rich_help_panel=option.panel, show_default=False)
    annotation = Annotated[kind if kind is bool else kind | None, info]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def given(options: Mapping[str, Any], *groups: type) -> Any:
    """The options of these groups that the user set, as keywords for the Python interface."""
    values = {name: options.get(name) for name in declared(*groups)}
    return {name: value for name, value in values.items() if value is not None and value is not False and value != []}
