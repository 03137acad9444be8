"""Build a command from a function and the options that `likewise.options` declares."""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import likewise
from likewise import options as o
from likewise.cli.output import Output
from likewise.combinations import check_combination
from likewise.errors import LikewiseError, flag, for_command
from likewise.io.addresses import hidden, hidden_argument
from likewise.keywords import Option, as_tuple, declared, option_in
from likewise.parallel import thread_count
from likewise.settings import PER_TABLE
from likewise.warming import warming


def argument(metavar: str, text: str) -> Any:
    """Declare a positional argument."""
    return typer.Argument(metavar=metavar, help=text)


Source = Annotated[
    str, argument("SOURCE", "A table, a .txt, a folder, a pattern, a saved index, or - for standard input.")
]


class Given(dict[str, Any]):
    """The options that the user gave to a command, apart from the function's own parameters."""

    def of(self, *groups: type) -> Any:
        """Those that belong to some groups, as keywords for the Python interface."""
        return {name: value for name, value in self.items() if name in declared(*groups)}

    def output(self, *sources: str | None, also: Sequence[str] = ()) -> Output:
        """Where the result goes. It may overwrite none of the `sources`, and no file that an option names."""
        return Output(self, [*sources, *self.input_files()], also)

    def input_files(self) -> list[str]:
        """The values of the options that name a file to read."""
        return [file for name in o.INPUT_FILES for file in as_tuple(self.get(name))]

    def collection(self, source: str, job: type = o.Described, whole: bool = False) -> "likewise.Collection[Any]":
        """The collection for a job. To save memory it holds only the columns that the job reads, unless `whole`."""
        from likewise.api.base import columns_read

        options = self.of(job)
        searches_here = job in (o.Neighbors, o.Topics) and "cluster" not in self
        warming.is_wanted = searches_here and thread_count(self.get("threads")) > 1
        columns = None if whole or options.keys() & {"where", "prior", "new"} else columns_read(options)
        # The items of topics, and the rows of --new with the source's, are counted here even if a cluster joins them.
        opening = self.of(o.Comparing) if "new" in options or job is o.Topics else self.of(o.Comparing, o.Cluster)
        return likewise.Collection(source, keep=columns, **opening)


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


class DiscreetGroup(TyperGroup):
    """Hides passwords in Typer's own errors, which quote the argument that they refuse."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        self._arguments = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            for argument in self._arguments:
                value = argument.partition("=")[2] if argument.startswith("--") else argument
                if (shown := hidden(value)) != value:
                    error.message = error.message.replace(repr(value), repr(shown)).replace(value, shown)
            raise


def takes(*groups: type) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of these TypedDicts. The function gets them in its first parameter, a `Given`.

    Its other parameters are Typer's arguments, or further options.
    """

    def extend(function: Callable[..., None]) -> Callable[..., None]:
        own = list(inspect.signature(function).parameters.values())[1:]
        parameters = [
            _parameter(each.name, option, each.default)
            if (option := option_in(each.annotation))
            else each.replace(kind=each.KEYWORD_ONLY)
            for each in own
        ]
        for name, option in declared(*groups).items():
            if option.metavar or option.kind is bool:
                parameters.append(_parameter(name, option, False if option.kind is bool else None))

        defaults = {each.name: each.default for each in own}
        defaults |= {name: option.default for name, option in declared(*groups).items()}

        @wraps(function)
        def command(**values: Any) -> None:
            values = {name: hidden_argument(name, value) for name, value in values.items()}
            given = {name: value for name, value in values.items() if value is not False and value not in (None, [])}
            check_combination(function.__name__, given, defaults)
            arguments = {each.name: values[each.name] for each in own}
            function(Given({name: given[name] for name in given if name not in arguments}), **arguments)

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
