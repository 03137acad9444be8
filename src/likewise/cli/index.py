"""The commands that keep a collection in a file."""

import json
from pathlib import Path
from typing import Annotated

import typer

import likewise
from likewise import options as o
from likewise.cli.command import Given, Source, StrictCommand, argument, takes
from likewise.cli.output import check_target
from likewise.cli.terminal import say
from likewise.notices import counted

File = Annotated[str, argument("FILE", "A saved index.")]
app = typer.Typer(no_args_is_help=True, help="Keep a collection in one file, which every command takes as its SOURCE.")


@app.command(cls=StrictCommand)
@takes(o.Comparing)
def create(
    given: Given,
    source: Source,
    output: Annotated[str, typer.Option("-o", "--output", metavar="FILE", help="The index to make.")],
    force: o.Force = False,
) -> None:
    """Make an index."""
    path = Path(output).expanduser()
    check_target(path, [source, *given.input_files()])
    if path.exists() and not force:
        raise likewise.LikewiseError(f"{path} exists. To replace it, give --force.")
    collection = likewise.Collection(source, **given.of(o.Comparing))
    collection.save(path, force=force)
    say(f"Saved {counted(len(collection), 'item')} to {path}.")


@app.command(cls=StrictCommand)
@takes(o.Comparing)
def add(given: Given, file: File, source: Source, replace: o.Replace = False) -> None:
    """Add items. One with a known id replaces that item, in its place. With --id none, all get new ids."""
    likewise.open(file, lazy=True, **given.of(o.Comparing)).add(source, replace=replace)


@app.command(cls=StrictCommand)
def remove(file: File, ids: Annotated[list[str], argument("ID...", "The items' ids.")]) -> None:
    """Remove items."""
    likewise.open(file, lazy=True).remove(ids)


@app.command(cls=StrictCommand)
@takes(o.Comparing)
def sync(given: Given, file: File, source: Source) -> None:
    """Make the index equal to the source: add, change and remove items. Only what changed is analysed again."""
    likewise.open(file, lazy=True, **given.of(o.Comparing)).sync(source)


@app.command(cls=StrictCommand)
@takes(o.Rated)
def learn(
    given: Given, file: File, ratings: Annotated[str, argument("RATINGS", "Many people's ratings: user, item, rating.")]
) -> None:
    """Keep a model of many people's ratings in the index, to recommend to newcomers."""
    likewise.open(file).learn(ratings, **given.of(o.Rated))


@app.command(cls=StrictCommand)
@takes(o.Writing)
def info(given: Given, file: File) -> None:
    """Show an index's size and settings."""
    import polars as pl

    output, facts = given.output(file), likewise.open(file, lazy=True).info()
    if output.form in ("json", "jsonl"):
        with output.stream() as stream:
            stream.write(json.dumps(facts, ensure_ascii=False).encode() + b"\n")
    else:
        values = [", ".join(map(str, value)) if isinstance(value, list) else str(value) for value in facts.values()]
        output.write(pl.DataFrame({"property": list(facts), "value": values}))


@app.command(cls=StrictCommand)
def check(file: File) -> None:
    """Verify all of an index. A damaged one gets status 2."""
    print(f"OK: {counted(likewise.open(file, lazy=True).check(), 'item')}.")
