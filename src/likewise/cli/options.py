"""The options that commands share, declared once."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

from likewise.settings import IDF, MEASURES, PRESETS, TF, flag

Command = TypeVar("Command", bound=Callable[..., None])
Group = dict[str, Any]

Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A table, a .txt, a folder, a pattern, a saved index, or - for standard input.",
    ),
]


def group(panel: str, **options: tuple[Any, ...]) -> Group:
    """Each option is (type, metavar, help), and then its flags if they are not just its name."""
    return {
        name: Annotated[
            kind if kind is bool else kind | None,
            typer.Option(*flags or [flag(name)], metavar=metavar, help=text, rich_help_panel=panel, show_default=False),
        ]
        for name, (kind, metavar, text, *flags) in options.items()
    }


COLUMNS = group(
    "Columns",
    id=(str, "COL", "What identifies an item, or none for its position from 0. Default: a column named id."),
    title=(str, "COL", "What people call an item. It is compared only if it is also a --text."),
    text=(list[str], "COL[:WEIGHT]", "A text to compare; repeatable. A+B joins two columns. Default: inferred."),
    tags=(list[str], "COL[:WEIGHT]", "A list of tags to compare, such as genres or cast; repeatable."),
    number=(list[str], "COL[:WEIGHT[:SCALE]]", "A number or date, where near values are alike; repeatable."),
    merge_by=(str, "COL", "Make one item of the rows that share a value of this column."),
)
MEASURE = group(
    "Measure",
    measure=(str, "NAME", f"How text is compared: {', '.join(MEASURES)}. Default: tfidf."),
    vectors=(str, "FILE", "For soft: word vectors in word2vec, fastText .vec or GloVe form. Default: from the model."),
    model=(str, "REPO|FOLDER", "For semantic and soft: an ONNX sentence model. Default: all-MiniLM-L6-v2."),
    word_threshold=(float, "COSINE", "For soft: near words are those above this. Default: 0.45; gensim's is 0."),
    word_exponent=(float, "POWER", "For soft: their cosines are raised to this. Default: 4; gensim's is 2."),
    word_neighbors=(int, "N", "For soft: a word has at most this many. Default: 30; gensim's is 100."),
    language=(str, "NAME", "The language of the stems, as a name or code, or none. Default: english."),
    ngrams=(str, "N|MIN-MAX", "Also count runs of up to N words. For chars, the lengths; default 3-4."),
    stop_words=(str, "LANGUAGE|FILE", "Words to leave out. Default: none."),
    min_df=(int, "N", "Leave out terms that fewer than N items hold."),
    ignore=(list[str], "REGEX", "Leave out what this Python regular expression matches; repeatable."),
    tf=(str, "NAME", f"Term frequency: {', '.join(TF)}. Default: {TF[0]}."),
    idf=(str, "NAME", f"Inverse document frequency: {', '.join(IDF)}. Default: {IDF[0]}."),
    preset=(str, "NAME", f"Another tool's tokens and formula: {', '.join(PRESETS)}."),
    threads=(int, "N", "How many threads to use. Default: one for each core."),
)
READING = group(
    "Reading",
    encoding=(str, "NAME", "The file's encoding. Default: detected."),
    delimiter=(str, "CHAR", "What separates cells: a character, tab or none. Default: detected."),
    sheet=(str, "NAME", "The sheet of an xlsx file, by name or by number from 1. Default: the first."),
)
COLLECTION = COLUMNS | MEASURE | READING

MIN_SCORE = group("Results", min_score=(float, "SCORE", "Only results that score at least this."))
CUT = group("Results", k=(int, "N", "How many results at most. Default: 10, and for match 1.", "-k", "--k")) | MIN_SCORE
WHY = group("Results", why=(bool, None, "Split each score into named parts that add up to it."))
SHOW = group("Results", show=(list[str], "COL", "Add this column to the results; repeatable."))
RESULTS = CUT | WHY | SHOW
WHERE = group("Results", where=(str, "CONDITION", "Only candidates like this: year >= 1990 and genres has 'Comedy'."))
STEERING = WHERE | group(
    "Results",
    prior=(str, "COL[:STRENGTH]", "Favour items with a high value here, such as votes or a rating."),
    diversity=(float, "0..1", "Favour results that differ from those above them. Default: 0."),
)
PAIRS = group(
    "Pairs",
    same=(list[str], "COL", "Only pairs with the same value here; repeatable."),
    different=(list[str], "COL", "Only pairs with different values here; repeatable."),
    within=(list[str], "COL:SPAN", "Only pairs at most this far apart, as price:5 or day:30d; repeatable."),
)
HISTOGRAM = group("Results", histogram=(bool, None, "Instead, show how the best scores are spread, with sample pairs."))
ONE_TO_ONE = group("Results", one_to_one=(bool, None, "Use each right row once, with the highest total score."))
APPROXIMATE = group(
    "Scale",
    approximate=(bool, None, "Search only the heaviest terms. Scores stay exact, and the recall is measured."),
    recall=(float, "SHARE", "With --approximate: the share of the true results to find. Default: 0.95."),
)
CLUSTER = group(
    "Scale",
    cluster=(str, "ADDRESS", "Run on the workers of this Dask scheduler."),
    scratch=(str, "FOLDER", "With --cluster: a folder that all workers share. Default: the temporary folder."),
)
RATINGS = group(
    "Ratings",
    on=(str, "RATINGS_COL=COL", "The columns that join ratings to items. Default: found, and printed."),
    scale=(str, "LOW-HIGH", "The lowest and highest rating. Default: found, and printed."),
)
OUTPUT = group(
    "Results",
    output=(str, "FILE", "Write to a file: .csv, .tsv, .json, .jsonl or .parquet.", "-o", "--output"),
    format=(
        str,
        "NAME",
        "table, csv, tsv, json, jsonl, or keyed: one JSON object by id. Default: a table on a terminal, CSV in a pipe.",
    ),
)


def takes(*groups: Group) -> Callable[[Command], Command]:
    """Give a command these options. It receives them in its `**options`."""

    def extend(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        shared = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if kind.__origin__ is bool else None,
                annotation=kind,
            )
            for options in groups
            for name, kind in options.items()
        ]
        vars(command)["__signature__"] = inspect.Signature([*own, *shared])
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
        return command

    return extend


def given(options: dict[str, Any], *groups: Group) -> dict[str, Any]:
    """The options of these groups that the user set, as keywords for the Python interface."""
    values = {name: options.get(name) for options_of_group in groups for name in options_of_group}
    return {name: value for name, value in values.items() if value is not None and value is not False and value != []}
