"""Every option, declared once: its Python type, its form on the command line, and its help text."""

from collections.abc import Iterable, Mapping
from functools import partial
from os import PathLike
from re import Pattern
from typing import Annotated, Any, Literal, Protocol, TypedDict, get_args

from likewise.keywords import Option

# A measure is the kind of field in fields/NAME.py. An option whose type has a `Literal` takes only those values.
Measure = Literal["tfidf", "chars", "context", "soft", "semantic"]
Tf = Literal["sublinear", "count", "binary", "log10p1"]
Idf = Literal["positive", "none", "ln", "log2", "log10", "ln+1", "smooth"]
Preset = Literal["sklearn", "gensim", "textbook"]
Device = Literal["cpu", "cuda"]
Canonical = Literal["commonest", "first", "longest"]
Preference = Literal["commonest", "newest", "longest", "first", "all"]
MEASURES = get_args(Measure)
ENDS = ("first", "last")  # the values of --keep that name no column
# The options that may name a file to read, which -o must not overwrite.
INPUT_FILES = (
    *("stop_words", "vectors", "background", "template", "new"),
    *("decisions", "pairs", "ratings", "queries", "judgements"),
)


class Tabular(Protocol):
    """A polars, pandas or Arrow table, or a `Collection`."""

    @property
    def columns(self) -> Any: ...


class Encoder(Protocol):
    """A model of the user's own, which gives a vector for each text."""

    def encode(self, texts: Any, /) -> Any: ...


Path = str | PathLike[str]
Source = Path | Iterable[Any] | Tabular
Names = str | Iterable[str] | None
Weighted = Names | Mapping[str, float]

own, _columns, _measure = partial(Option, None), partial(Option, "Columns"), partial(Option, "Measure")
_reading, _pairs, _scale = partial(Option, "Reading"), partial(Option, "Pairs"), partial(Option, "Scale")
results, _ratings = partial(Option, "Results"), partial(Option, "Ratings")
_answers = partial(Option, "Answers")
_model = partial(_measure, only_for=("semantic", "soft"))
_semantic = partial(_measure, only_for=("semantic",))
_soft = partial(_measure, only_for=("soft",))


class Fields(TypedDict, total=False):
    """Each option but `text` is the kind of field in fields/NAME.py."""

    text: Annotated[
        Weighted, _columns("COL[:WEIGHT]", "A text to compare. A+B joins columns. Default: inferred.", list)
    ]
    tags: Annotated[Weighted, _columns("COL[:WEIGHT]", "A list of tags to compare, such as genres or cast.", list)]
    number: Annotated[Weighted, _columns("COL[:WEIGHT[:SCALE]]", "A number or date; near values are alike.", list)]
    embedding: Annotated[
        Any, _columns("COL[:WEIGHT]", "Your own vectors: a column, or a .npy file. Python also takes an array.", list)
    ]


class Words(TypedDict, total=False):
    """How texts become weighted terms."""

    language: Annotated[str | None, _measure("NAME", "The language for stemming, or none. Default: detected.")]
    ngrams: Annotated[
        int | str | tuple[int, int] | None,
        _measure("N|MIN-MAX", "Also count runs of up to N words. For chars, the n-gram lengths; default 3-4."),
    ]
    stop_words: Annotated[Path | Names, _measure("LANGUAGE|FILE", "Words to leave out. Default: none.")]
    min_df: Annotated[int | None, _measure("N", "Leave out terms that are in fewer than N items.", int)]
    ignore: Annotated[
        str | Pattern[str] | Iterable[str | Pattern[str]] | None,
        _measure("REGEX", "Leave out what this Python regular expression matches.", list),
    ]
    tf: Annotated[Tf | None, _measure("NAME", "The term frequency formula. Default: sublinear.")]
    idf: Annotated[Idf | None, _measure("NAME", "The idf formula. Default: positive.")]
    preset: Annotated[Preset | None, _measure("NAME", "Use another tool's tokens and formulas.")]
    threads: Annotated[int | None, _measure("N", "How many threads to use. Default: one for each core.", int)]


class Reading(TypedDict, total=False):
    """How a file or a database is read."""

    encoding: Annotated[str | None, _reading("NAME", "The file's encoding. Default: detected.")]
    delimiter: Annotated[str | None, _reading("CHAR", "The separator: a character, tab or none. Default: detected.")]
    sheet: Annotated[
        str | int | None,
        _reading(
            "NAME", "The sheet, by name or by number from 1. For two tables, LEFT=RIGHT. Default: the first table."
        ),
    ]
    table: Annotated[
        str | None, _reading("NAME", "The table of a database. For two tables, LEFT=RIGHT. Default: its only one.")
    ]
    sql: Annotated[str | None, _reading("QUERY", "A SELECT query that gives the rows from a database.")]


class Comparing(Fields, Words, Reading, total=False):
    """How a source is read and compared. `Settings` holds their values."""

    id: Annotated[str | None, _columns("COL", "The column of ids, or none to number the rows from 0. Default: id.")]
    title: Annotated[str | None, _columns("COL", "The column that names an item. Only a field is compared.")]
    merge_by: Annotated[str | None, _columns("COL", "Make one item of the rows that share a value of this column.")]
    kind: Annotated[
        Names | Mapping[str, str],
        _columns("COL:KIND", "What a column holds, as `columns` names it. Default: inferred.", list),
    ]
    entity: Annotated[
        Literal["person", "thing", "event"] | None,
        _columns("NAME", "What a row is. Default: inferred."),
    ]
    measure: Annotated[Measure | None, _measure("NAME", "How text is compared. Default: tfidf.")]
    model: Annotated[
        Path | Encoder | None,
        _model("REPO|FOLDER", "A sentence model. Python also takes an object with encode. Default: all-MiniLM-L6-v2."),
    ]
    revision: Annotated[str | None, _model("COMMIT", "The commit, tag or branch of the model's repository.")]
    query_prompt: Annotated[str | None, _semantic("TEXT", "What goes before a query. Default: the model's own.")]
    passage_prompt: Annotated[
        str | None, _semantic("TEXT", "What goes before an item's text. Default: the model's own.")
    ]
    vectors: Annotated[Any, _soft("FILE", "Word vectors: word2vec, fastText .vec or GloVe. Default: from the model.")]
    word_threshold: Annotated[
        float | None, _soft("COSINE", "The cosine above which two words are near. Default: 0.45.", float, bounds=(0, 1))
    ]
    word_exponent: Annotated[
        float | None, _soft("POWER", "The power that their cosine is raised to. Default: 4.", float, bounds=(0.01, 100))
    ]
    word_neighbors: Annotated[int | None, _soft("N", "The most near words that a word has. Default: 30.", int)]
    device: Annotated[
        Device | None, _scale("NAME", "Where to search. Default: a large job takes the GPU, with the extra gpu.")
    ]


class Cluster(TypedDict, total=False):
    """Where a job runs."""

    cluster: Annotated[Any, _scale("ADDRESS", "Run on this Dask scheduler's workers. Python also takes a client.")]
    scratch: Annotated[Path | None, _scale("FOLDER", "A folder that all workers share. Default: the temporary folder.")]


class Opening(Comparing, Cluster, total=False):
    """The options of `Collection`."""

    keep: Annotated[Names, own(None, "The only columns to hold beside the id and title, to save memory.", list)]
    lazy: Annotated[bool, own(None, "Load the items of a saved index only when they are needed.", bool, False)]


K = Annotated[
    int | None, results("N", "The most results for each item or query. Default: 10.", int, 10, aliases=("k",))
]
MinScore = Annotated[float | None, results("SCORE", "Keep only results that score at least this.", float)]
Show = Annotated[Names, results("COL", "Add this column to the results.", list)]
Why = Annotated[bool, results(None, "Split each score into named parts that add up to it.", bool, False)]
Where = Annotated[
    str | None, results("CONDITION", "Keep only candidates that pass, as: year >= 1990 and genres has 'Comedy'.")
]
Stream = Annotated[bool, own(None, "Return an iterator of parts of the result, to save memory.", bool, False)]
To = Annotated[object, own("ITEM", "The id or title of an item to find more of.", list)]
ByTopic = Annotated[bool, own(None, "Order a heat map by topic, so that the blocks show.", bool, False)]
Wide = Annotated[str | None, own("COLUMN", "Give a word × item grid of count, tf, idf, weight or unit.")]
Word = Annotated[str, own("WORD", "The word to find others for.")]
Ratings = Annotated[Source, own("FILE", "An IMDb or Letterboxd export, a list of titles, or a log of many people.")]
MaybeRatings = Annotated[Source | None, Ratings.__metadata__[0]]
Background = Annotated[Source | None, own("SOURCE", "A collection to take the word frequencies from.")]
Replace = Annotated[bool, own(None, "Let rows replace the items with their ids, however unlike them.", bool, False)]
Force = Annotated[bool, own(None, "Replace the file if it exists.", bool, False)]
CompareHidden = Annotated[
    Names, own("COL", "Compare by this column, though it is hidden. Scores can then reveal its values.", list)
]
OneToOne = Annotated[bool, results(None, "Use each right row once, with the highest total score.", bool, False)]


class Described(TypedDict, total=False):
    """The optional columns of a result."""

    why: Why
    show: Show


class Cut(TypedDict, total=False):
    """Where a list ends."""

    k: K
    min_score: MinScore


class Ranking(Cut, Described, total=False):
    """How one list is ranked."""

    where: Where
    prior: Annotated[str | None, results("COL[:STRENGTH]", "Favour items with a high value here, such as votes.")]
    diversity: Annotated[
        float, results("0..1", "Favour results that differ from those above them.", float, 0.0, bounds=(0, 1))
    ]
    weights: Annotated[Weighted, results("FIELD:WEIGHT", "Change a field's weight.", list, aliases=("weight",))]


class Similar(Ranking, total=False):
    """The options of `similar`."""

    query: Annotated[Names, own("TEXT", "A text to find items like.", list)]
    unlike: Annotated[object, own("ITEM", "The id or title of an item to steer away from.", list)]


QUERY = 'The words to look for. "A phrase" must be there, and -word must not.'
Query = Annotated[str | None, own("QUERY", QUERY)]


class Search(Cut, Described, total=False):
    """The options of `search`."""

    queries: Annotated[Source | None, own("FILE", "Many queries: one a line, or a table with their ids and texts.")]
    where: Where
    sections: Annotated[bool, own(None, "Give a row for each section, not for each document.", bool, False)]


class Logged(TypedDict, total=False):
    """How ratings are read."""

    rating_columns: Annotated[
        str | None, _ratings("USER,ITEM[,VALUE]", "Who, what, and a rating or a count. Default: inferred.")
    ]
    scale: Annotated[
        str | tuple[float, float] | None, _ratings("LOW-HIGH", "The lowest and highest rating. Default: inferred.")
    ]


class Rated(Logged, total=False):
    """How ratings are read, and joined to a catalogue."""

    on: Annotated[str | None, _ratings("RATINGS_COL=COL", "The columns that join ratings to items. Default: inferred.")]


class Recommend(Rated, Ranking, total=False):
    """The options of `recommend`."""

    user: Annotated[object, own("NAME", "Recommend only for this person.", list)]


class AlsoLiked(TypedDict, total=False):
    """The options of `also_liked`."""

    k: K
    where: Where
    show: Show


class RecommendFromLog(Recommend, Comparing, total=False):
    """The options of `recommend` with no catalogue."""


class AlsoLikedFromLog(AlsoLiked, Logged, Reading, total=False):
    """The options of `also_liked` with no catalogue."""


class Weights(TypedDict, total=False):
    """The options of `weights`."""

    k: Annotated[int | None, own("N", "List only the N heaviest words of each item.", int, aliases=("k",))]
    show: Show


class Restricted(TypedDict, total=False):
    """Which pairs count."""

    same: Annotated[Names, _pairs("COL", "Keep only pairs with the same value in this column.", list)]
    different: Annotated[Names, _pairs("COL", "Keep only pairs with different values in this column.", list)]
    within: Annotated[Names, _pairs("COL:SPAN", "Keep only pairs at most this far apart: price:5, day:30d.", list)]


class Pairing(Described, Cluster, Restricted, total=False):
    """The options of the jobs that compare many items with each other."""


class Approximate(TypedDict, total=False):
    """The approximate search."""

    approximate: Annotated[bool, _scale(None, "Search faster, and measure the recall. Scores stay exact.", bool, False)]
    recall: Annotated[
        float | None, _scale("SHARE", "The share of the true results to find. Default: 0.95.", float, bounds=(0.1, 1))
    ]


class Neighbors(Pairing, Approximate, total=False):
    """The options of `neighbors`."""

    min_score: MinScore
    where: Where


class Answers(TypedDict, total=False):
    """A person's review of a decision."""

    review: Annotated[int | None, _answers("N", "List the N pairs most worth a look, for you to label yes or no.", int)]
    decisions: Annotated[
        Source | None, _answers("FILE", "The pairs that you have labelled: id, other_id, label.", list)
    ]


class Linking(Pairing, Answers, total=False):
    """The options of the jobs that find the same thing twice."""

    histogram: Annotated[bool, results(None, "Show how the best scores are spread, with sample pairs.", bool, False)]


class Duplicates(Linking, total=False):
    """The options of `duplicates`."""

    groups: Annotated[bool, own(None, "List groups of duplicates, each with one item to keep.", bool, False)]
    unique: Annotated[bool | Literal["mask"], own(None, "Give the source without duplicates.", bool, False)]
    keep: Annotated[
        str | None,
        own("first|last|COL", "Which item of a group to keep; for COL, the highest. Default: first, or fullest."),
    ]
    new: Annotated[
        Source | None, own("FILE", "Further rows: list only their pairs, or with `--unique`, those not in the source.")
    ]
    replace: Replace


class Match(Linking, Approximate, Comparing, total=False):
    """The options of `match`."""

    k: Annotated[int | None, results("N", "The most matches for each left row. Default: 1.", int, 1, aliases=("k",))]
    min_score: MinScore
    one_to_one: OneToOne
    pairs: Annotated[Source | None, own(None, "Known matches. Give precision and recall against them.")]
    join: Annotated[bool, results(None, "Give the left table, with the columns of each row's partner.", bool, False)]


class Merge(Answers, Restricted, Cluster, Comparing, total=False):
    """The options of `merge`."""

    prefer: Annotated[
        Names | Mapping[str, Preference],
        own(
            "COL:RULE",
            f"Which value stands: {', '.join(get_args(Preference))}. Default: the newest if rows have a date of "
            "change, and else the commonest.",
            list,
        ),
    ]
    rows: Annotated[bool, own(None, "Give every source row, with its entity.", bool, False)]
    conflicts: Annotated[bool, own(None, "Give the values in which an entity's rows differ.", bool, False)]
    previous: Annotated[
        Source | None, own("FILE", "An earlier result of `--rows`, or its workbook. Its ids and answers carry over.")
    ]
    workbook: Annotated[
        Path | None, own(None, "Also write the merged rows, all rows and conflicts to this .xlsx file.")
    ]


OTHER = "Documents that it may have drawn on. Default: the source's other items."
Other = Annotated[Source | None, own("OTHER", OTHER)]


class Passages(Restricted, Cluster, Comparing, total=False):
    """The options of `passages`."""

    to: Annotated[object, own("ITEM", "Find only the passages of this item of the source.", list)]
    template: Annotated[
        Path | Iterable[Path] | None, own("PATH", "A file whose text is left out, such as the assignment.", list)
    ]
    common: Annotated[
        float | None,
        own(
            "SHARE",
            "Leave out text that more than this share of the documents have. Default: 0.7.",
            float,
            bounds=(0, 1),
        ),
    ]
    summary: Annotated[bool, results(None, "Give a row for each pair, with the share of each document.", bool, False)]
    excerpts: Annotated[bool, results(None, "Add the text of each passage.", bool, False)]
    min_score: MinScore
    show: Show
    report: Annotated[Path | None, own(None, "Also write a report to this HTML file.")]


class Topics(Approximate, Cluster, total=False):
    """The options of `topics`."""

    topics: Annotated[
        int | str | None, own("N|coarser|finer", "How many topics, or half or twice as many. Default: from the data.")
    ]
    summary: Annotated[bool, results(None, "Give a row for each topic, with its most typical items.", bool, False)]
    show: Show
    map: Annotated[Path | None, own(None, "Also draw a map, into this .html or .png file.")]


class Classify(Described, Comparing, total=False):
    """The options of `classify`."""

    label: Annotated[str | None, own("COL", "The column of labels. Default: label, or a document's folder.")]


class Standardize(Cluster, total=False):
    """The options of `standardize`."""

    min_score: MinScore
    canonical: Annotated[Canonical | None, own("NAME", "Which spelling stands for a group. Default: commonest.")]


class ComparePairs(Comparing, total=False):
    """The options of `compare_pairs`."""

    background: Background
    why: Why


class Evaluate(Rated, total=False):
    """The options of `evaluate`."""

    label: Annotated[str | None, own("COL", "Judge by labels: items with the same value here are alike.")]
    confusions: Annotated[bool, own(None, "With `--label`, list the labels that classify confuses.", bool, False)]
    pairs: Annotated[Source | None, own("FILE", "Judge by two columns of ids: known matches, or pairs with a score.")]
    ratings: Annotated[Source | None, own("FILE", "Judge by ratings, as recommend takes them.")]
    queries: Annotated[Source | None, own("FILE", "Judge search by these queries, with `--judgements`.")]
    judgements: Annotated[Source | None, own("FILE", "The items that answer each query: query_id, id, relevance.")]
    measure: Annotated[Names, _measure("NAME[,NAME]", "The measures to try. Default: all that suit the data.", list)]
    k: Annotated[int, own("N", "How many results of each list are judged. Default: 10.", int, 10, aliases=("k",))]


class Writing(TypedDict, total=False):
    """Where a command's result goes."""

    output: Annotated[str, results("FILE", "Write to a file, in the format of its extension.", aliases=("-o",))]
    format: Annotated[
        str,
        results("NAME", "table, csv, tsv, json, jsonl, or keyed (JSON by id). Default: a table, or CSV in a pipe."),
    ]
