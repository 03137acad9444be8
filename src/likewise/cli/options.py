"""Give commands the options that `likewise.options` declares."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar

import typer

from likewise.errors import flag, for_command
from likewise.keywords import Option, declared, option_in

Command = TypeVar("Command", bound=Callable[..., None])
Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE", help="A table, a .txt, a folder, a pattern, a saved index, or - for standard input."
    ),
]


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
