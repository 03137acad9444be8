"""Files as people have them: the same result as a clean one, or a message that names the cause."""

import datetime
import gzip
import json

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import likewise
from likewise import Collection
from likewise.io.read.sources import read_table
from likewise.settings import Settings
from likewise.values.numbers import read_numbers

ROWS = [
    ("007", "NA", 'Café storm, "at" sea\nagain; €5'),
    ("1.10", "None", "storm at sea"),
    ("9" * 19, "Road", "desert café"),
]
TABLE = pl.DataFrame(ROWS, ["id", "title", "text"], orient="row")
CSV = TABLE.write_csv()
SEMICOLONS = TABLE.write_csv(separator=";")
PADDED = TABLE.select(pl.lit(None).alias("a"), pl.all(), pl.lit(None).alias("b")).write_csv(include_header=False)


def read(path, **options):
    return read_table(path, Settings.of(options))


FORMS = {
    "semicolons": SEMICOLONS,
    "tabs": TABLE.write_csv(separator="\t"),
    "pipes": TABLE.write_csv(separator="|"),
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": TABLE.write_csv(separator="\t").encode("utf-16"),
    "windows-1252": CSV.encode("cp1252"),
    "crlf": TABLE.write_csv(line_terminator="\r\n"),
    "cr": TABLE.write_csv(line_terminator="\r"),
    "all quoted": TABLE.write_csv(quote_style="always"),
    "title": "My films\n" + CSV,
    "title with a comma": "Films, as of 2024\n\n" + SEMICOLONS,
    "padded title": "My films,,\nExported,2024-01-01,\n,,\n" + CSV,
    "empty rows": "\n\n" + CSV.replace("\n1.10", "\n,,\n\n1.10") + ",,\n \n",
    "empty columns": ",id,title,text,\n" + PADDED,
    "names": CSV.replace("id,title,text", " ID ,Title , TEXT"),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(run, write, form):
    path = write("a.csv", FORMS[form])
    assert read(path).rows() == ROWS
    assert run("neighbors", path, "--id", "id", "--text", "text").out == run("neighbors", write("clean.csv", CSV)).out


@pytest.mark.slow
def test_late_quotes_late_accents_and_huge_cells(write):
    rows = [(str(n), "plain") for n in range(30_000)] + [("x", 'é, "b"\nc'), ("y", "word " * 1_000_000)]
    content = pl.DataFrame(rows, ["id", "text"], orient="row").write_csv()
    assert read(write("a.csv", content.encode("cp1252"))).rows() == rows


@pytest.mark.parametrize("header", ["text", "Sentence", "My notes\n\ntext"])
@pytest.mark.parametrize("lines", [["Hello, world", "Yes, no"], ["One, two, three", "None", '"Hi," she said', "a;b"]])
def test_one_column_of_sentences(write, header, lines):
    assert read(write("a.csv", "\n".join([header, *lines]))).to_series().to_list() == lines


@pytest.mark.parametrize(
    ("name", "content", "first_column"),
    [
        ("a.csv", "text,,\nstorm,,\nroad,see Bob,urgent\n", ["storm", "road"]),
        (
            "a.csv",
            "The printer jams on every job.\nLogin is slow.\n",
            ["The printer jams on every job.", "Login is slow."],
        ),
        ("a.tsv", 'id\ttext\n1\t"12 inch\n2\troad\n3\tpipe 12"\n', ["1", "2", "3"]),
        ("a.csv", "List export\nDate,Name,Description\n2020,Mine,\n\nPosition,Name,Year\n1,Alien,1979\n", ["1"]),
    ],
)
def test_no_row_is_lost_to_the_header_or_to_a_quote(write, name, content, first_column):
    assert read(write(name, content)).to_series().to_list() == first_column


def test_imdb_dumps(write):
    dump = 'tconst\tprimaryTitle\tstartYear\ntt1\t"Swing it\t\\N\ntt2\tRock" on\t1950\n'
    assert read(write("title.basics.tsv.gz", gzip.compress(dump.encode()))).rows() == [
        ("tt1", '"Swing it', None),
        ("tt2", 'Rock" on', "1950"),
    ]


def test_json_lines_whose_rows_differ(write):
    lines = (
        '{"id": 1.10, "text": "a"}\n{"id": 1.1, "tags": ["x"]}\n{"id": 1234567890123456789012, "tags": "y", "text": 5}'
    )
    assert read(write("a.jsonl", lines)).rows() == [
        ("1.10", "a", None),
        ("1.1", None, '["x"]'),
        ("1234567890123456789012", "5", "y"),
    ]


def test_xlsx(run, write, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Blank")
        sheet = book.add_worksheet("Films")
        sheet.write("B1", "My films")
        for line, row in enumerate([TABLE.columns, *ROWS], 2):
            sheet.write_row(line, 1, row)
        other = book.add_worksheet("Numbers")
        other.write_row(0, 0, ["id", "day", "price"])
        other.write_row(1, 0, [12, None, 0.1234567890123])
        other.write_datetime(1, 1, datetime.date(2024, 2, 1), book.add_format({"num_format": "dd/mm/yy"}))
    assert read(tmp_path / "a.xlsx").rows() == read(tmp_path / "a.xlsx", sheet=2).rows() == ROWS
    assert read(tmp_path / "a.xlsx", sheet="numbers").rows() == [("12", "2024-02-01", "0.1234567890123")]
    assert run("neighbors", tmp_path / "a.xlsx", "--sheet", "Flims").refused("'Films'")
    assert run("neighbors", write("b.xlsx", CSV)).refused("b.xlsx")


def test_nested_folders(write, tmp_path, caplog):
    write("all/pos/1_9.txt", "great<br />café".encode("cp1252"))
    write("all/neg/2.html", "<title>Two</title><script>x</script><p>gr<b>eat</b></p><p>café</p>")
    write("all/neg/photo.jpg", b"\xff\xd8")
    write("all/binary.txt", bytes(range(256)))
    write("all/.DS_Store", b"\0")
    table = Collection(tmp_path / "all", text="text").neighbors(show="folder")
    assert table["id", "folder", "score"].rows() == [("neg/2.html", "neg", 1), ("pos/1_9.txt", "pos", 1)]
    assert "Skipped 2 files" in caplog.text


def test_overrides(write):
    assert read(write("a.csv", "id:text\n1:Москва".encode("cp1251")), encoding="cp1251", delimiter=":").row(0) == (
        "1",
        "Москва",
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "2,25", "1.200,5"], [1.5, 2.25, 1200.5]),
        (["28,341,469", "950", "$1,200.50"], [28341469, 950, 1200.5]),
        (["1 200", "1'300", "1.400.000", "−5"], [1200, 1300, 1400000, -5]),
        (["142 min", "90min", "80", "n/a", ""], [142, 90, 80, np.nan, np.nan]),
        (["7", "#DIV/0!", "Err:502", "#N/A"], [7, np.nan, np.nan, np.nan]),
        (["１２．５", "3"], [12.5, 3]),
        (["1 Season", "2 Seasons"], [1, 2]),
        (
            ["1970-01-02", "2 Jan 1970", "January 2nd, 1970", "1970/1/2", "02.01.1970", "1970-01-02T12:00:00Z"],
            [1] * 5 + [1.5],
        ),
        (["01/02/1970", "13/01/1970"], [31, 12]),
        (["12/31/68", "1/1/00"], [-366, 10957]),
        (["1/2/70", "1/13/70"], [1, 12]),
    ],
)
def test_numbers_and_dates(cells, expected):
    np.testing.assert_array_equal(read_numbers(pl.Series("x", cells)).values, expected)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["90 min", "2 Seasons"], "mixes units: '90 min' and '2 Seasons'"),
        (["1.2k", "900"], "mixes units"),
        (["01/02/2024", "03/04/2024"], "'01/02/2024' .* ambiguous"),
        (["13/01/2024", "01/13/2024"], "cannot all be read one way"),
        (["1.234", "950"], "'1.234' .* ambiguous"),
        (["1,5", "1.5"], "mixes number formats"),
        (["1h 30m"], "'1h 30m'"),
        (["red"], "no numbers"),
    ],
)
def test_unclear_numbers_are_refused_by_name(cells, words):
    with pytest.raises(likewise.LikewiseError, match=words) as refusal:
        Collection({"length": cells}, number="length").matrix()
    assert "'length'" in str(refusal.value)


@pytest.mark.parametrize("row", ["3,a,b,c", "3", '3,a,"never closed'])
def test_a_ragged_row_is_named_by_its_line(run, write, row):
    assert run("neighbors", write("a.csv", f'id,title,text\n1,a,"two\nlines"\n\n{row}\n4,a,b\n')).refused("Line 5")


def test_ratings_and_stop_words_are_read_alike(films, write):
    ratings = write("r.csv", "My ratings\n\nTITLE;Rating\r\nAmélie;4,5\r\nJaws;1\r\n".encode("cp1252"))
    assert films.recommend(ratings).equals(films.recommend({"Amélie": 4.5, "Jaws": 1}))
    assert likewise.compare("é a", "a", stop_words=write("s.txt", "É\r\nx".encode("utf-16"))) == 1


PIECES = [
    *',;\t"\n\r \\{}[]:-é\0',
    "id",
    "text",
    "1",
    "1,5",
    "2020-01-01",
    "a b",
    '"text"',
    "null",
    "\ufeff",
    "\\ud800",
    "sep=",
    "---\n",
]


@pytest.mark.slow
@settings(max_examples=400)
@given(
    content=st.lists(st.sampled_from(PIECES), max_size=25).map(lambda parts: "".join(parts).encode())
    | st.binary(max_size=40),
    name=st.sampled_from(
        ["a.csv", "a.csv", "a.tsv", "a.json", "a.jsonl", "a.txt", "a", "a.xlsx", "a.parquet", "d/a.md"]
    ),
)
def test_any_bytes_give_a_result_or_our_error(tmp_path_factory, content, name):
    folder = tmp_path_factory.mktemp("any")
    (folder / "d").mkdir()
    (folder / name).write_bytes(content)
    assert_result_or_our_error(folder / name.split("/")[0])


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.slow
@settings(max_examples=200)
@given(
    rows=st.lists(
        st.dictionaries(st.sampled_from(["text", "tags", "year", "title", "", "^.*$", "*"]), VALUES), max_size=4
    ),
    options=st.sampled_from([{}, {"tags": "tags"}, {"number": "year"}, {"measure": "chars"}, {"merge_by": "title"}]),
)
def test_any_json_gives_a_result_or_our_error(tmp_path_factory, rows, options):
    path = tmp_path_factory.mktemp("any") / "a.json"
    path.write_text(json.dumps(rows))
    assert_result_or_our_error(path, **options)


def assert_result_or_our_error(source, **options):
    try:
        collection = Collection(source, **options)
        matrix = collection.matrix()
        collection.neighbors(why=True)
    except likewise.LikewiseError as error:
        assert str(error)
    else:
        assert ((matrix >= 0) & (matrix <= 1)).all()


def test_a_column_named_like_a_pattern_is_one_column():
    rows = {"title": ["Sea", "Road"], "^.*$": [[0.5, 0.25] * 8, [0.25, 0.5] * 8], "*": ["a b", "c d"]}
    assert Collection(rows).with_columns("title").columns == ["title"]


@pytest.mark.parametrize("options", [{}, {"title": "title"}])
def test_a_column_named_title_may_hold_vectors(options):
    rows = {"title": [str([0.5, 0.25] * 8), str([0.25, 0.5] * 8)], "text": ["a storm at sea", "the calm sea"]}
    collection = Collection(rows, **options)
    assert (collection.roles.title, collection.roles.has_embedding) == (options.get("title", "text"), not options)
