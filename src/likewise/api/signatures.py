"""Derive a public function's checks, signature and list of parameters from the options that it declares."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar, cast, get_args

from likewise.combinations import check_combination
from likewise.errors import for_keywords
from likewise.io.addresses import hidden, hidden_argument
from likewise.keywords import Option, checked, declared, option_in
from likewise.parallel import check_not_forked

Function = TypeVar("Function", bound=Callable[..., Any])


def public(function: Function) -> Function:
    """Check the keywords of each call, and list them in the function's signature and docstring.

    Options are the parameters with an `Option` in their type, and the keys of `**options: Unpack[...]`.
    """
    signature = inspect.signature(function)
    parameters = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    own = {each.name: option for each in parameters if (option := option_in(each.annotation))}
    names, known = [each.name for each in parameters], dict(own)
    takes_any_number = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    for group in get_args(function.__annotations__.get("options")):
        known |= declared(group)
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=known[name].default, annotation=annotation)
            for name, annotation in group.__annotations__.items()
        ]

    defaults = {each.name: each.default for each in parameters}

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        check_not_forked()
        further = arguments if takes_any_number else ()
        arguments = arguments[len(further) :]
        given = dict(zip(names, arguments, strict=False))
        if len(given) < len(arguments) or given.keys() & keywords.keys():
            return function(*arguments, **keywords)  # it raises the usual TypeError
        given = {name: hidden_argument(name, value) for name, value in (given | keywords).items()}
        plain = {name: given.pop(name) for name in names if name in given and name not in own}
        options = checked(given, known)
        check_combination(function.__name__, options, defaults)
        return function(*(map(hidden, further) if "source" in names else further), **plain, **options)

    vars(call)["__signature__"] = signature.replace(parameters=parameters)
    text, heading, rest = inspect.cleandoc(function.__doc__ or "").partition("\n\nReturns:")
    if not heading:
        text, heading, rest = text.partition("\n\nRaises:")
    if known:
        text += "\n\nArgs:" * ("Args:" not in text) + "\n" + described(known, 4)
    call.__doc__ = text + heading + rest
    return cast(Function, call)


def described(options: Mapping[str, Option], indent: int = 8) -> str:
    """A line for each option, for a docstring."""
    lines = (f"{name}: {for_keywords(option.description)}" for name, option in options.items())
    return textwrap.indent("\n".join(lines), " " * indent)
