import datetime
import hashlib
import os
import pickle
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import traceback
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import duckdb
import httpx
import polars as pl
import psycopg
import pytest

import likewise
from likewise import LikewiseError
from likewise.io.read.databases import cursors
from likewise.io.read.sources import name_of, read_table
from likewise.settings import Settings

SECRET = "tiger7moth"
ODD = 'a "b"; DROP TABLE firms'
FIRMS = """
    CREATE TABLE firms (id INTEGER, name TEXT, zip TEXT, sales DOUBLE PRECISION);
    INSERT INTO firms VALUES (1, 'Acme Ltd', '007', 1.5), (2, 'Bolt Works', '010', NULL), (3, 'Acme Ltd', '007', 1.5);
"""
MORE = """
    CREATE TABLE bills (id INTEGER, name TEXT);
    INSERT INTO bills VALUES (8, 'Bolt Works');
    CREATE TABLE "a ""b""; DROP TABLE firms" (name TEXT);
"""


def table(source, **options):
    return read_table(source, Settings.of(options))


def made(engine, path, script):
    with closing(engine.connect(path)) as connection:
        (connection.executescript if engine is sqlite3 else connection.execute)(script)
    return path


def contents(folder):
    return {file.name: hashlib.sha256(file.read_bytes()).digest() for file in folder.iterdir()}


@pytest.fixture(scope="module")
def server():
    """A PostgreSQL server on loopback, with the tables above. Gives its host and port."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None and not os.environ.get("CI"):
        pytest.skip("these tests need PostgreSQL's initdb on the PATH")
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def call(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(SECRET)
        for path in (folder, Path(folder, "password")) if user else ():
            shutil.chown(path, user)
        call("initdb", "-U", "ann", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--no-locale", "-EUTF8")
        with Path(folder, "data", "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nfsync = off\n"
            )
        call("pg_ctl", "-l", "log", "start")
        try:
            with psycopg.connect(f"postgresql://ann:{SECRET}@127.0.0.1:{port}/postgres") as connection:
                connection.execute(f"{FIRMS}{MORE} CREATE SEQUENCE counter; CREATE USER guest PASSWORD '{SECRET}';")
                connection.execute("CREATE SCHEMA old; CREATE TABLE old.firms AS SELECT 'Gone' AS name")
            yield f"127.0.0.1:{port}"
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def url(server):
    return f"postgresql://ann:{SECRET}@{server}/postgres"


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgres", marks=pytest.mark.slow)])
def database(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("url")
    return made(sqlite3 if request.param == "sqlite" else duckdb, tmp_path / "shop.csv", FIRMS + MORE)


def test_a_table_or_a_query_is_read(database, monkeypatch):
    monkeypatch.setattr(cursors, "BATCH_ROWS", 1)
    firms = table(database, table="Firms")
    assert firms.rows() == [(1, "Acme Ltd", "007", 1.5), (2, "Bolt Works", "010", None), (3, "Acme Ltd", "007", 1.5)]
    found = table(
        database, sql="SELECT id, id FROM firms WHERE name LIKE 'B%' AND name != 'äö' AND id=2; -- the second"
    )
    assert found.rows() == [(2, 2)]
    assert table(database, table=ODD).columns == ["name"]


def test_mistakes_are_named(database, run):
    assert run("columns", database).refused("several tables", "--table", "bills", "firms")
    assert run("columns", database, "--table", "firm").refused("no table 'firm'", "Did you mean 'firms'")
    assert run("columns", database, "--sql", "SELECT colour FROM firms").refused("colour")
    assert run("columns", database, "--sql", "SELECT 1", "--table", "firms").refused("not both")


@pytest.mark.slow
@pytest.mark.parametrize(
    "option",
    [("--table", "bills=firms"), ("--sql", "SELECT * FROM bills WHERE name != '=select '=SELECT * FROM firms")],
)
def test_two_tables(database, run, option):
    assert run("match", database, database, *option, "--min-score", 0.9).column("other_id") == ["2"]


def test_no_query_writes(database, tmp_path):
    before, out = contents(tmp_path), tmp_path / "out"
    for query in (
        "UPDATE firms SET name = 'x' RETURNING *",
        "DROP TABLE firms",
        "CREATE TEMP TABLE t AS SELECT 1",
        "SELECT * INTO copied FROM firms",
        "SELECT 1; COMMIT; DELETE FROM firms; COMMIT",
        "SELECT 1; SELECT 2",
        "WITH gone AS (DELETE FROM firms RETURNING *) SELECT * FROM gone",
        "SELECT nextval('counter')",
        "PRAGMA user_version = 5",
        "PRAGMA journal_mode = WAL",
        f"ATTACH '{out}' AS other",
        f"VACUUM INTO '{out}'",
        f"COPY firms TO '{out}'",
        f"EXPORT DATABASE '{out}'",
        f"SELECT * FROM enable_logging(storage = 'file', storage_path = '{out}')",
        f"SELECT * FROM enable_logging(storage = 'file', storage_path = '{tmp_path}/shop.csv')",
        f"SELECT * FROM enable_profiling(format = 'json', save_location = '{out}.json')",
        "",
    ):
        with pytest.raises(LikewiseError, match="only reads"):
            table(database, sql=query)
    assert contents(tmp_path) == before
    assert table(database, table="firms")["name"].to_list() == ["Acme Ltd", "Bolt Works", "Acme Ltd"]


@pytest.mark.slow
def test_unique_writes_the_kept_rows(database, run, tmp_path):
    assert run("duplicates", database, "--table", "firms", "--unique", "-o", tmp_path / "kept.parquet").status == 0
    assert pl.read_parquet(tmp_path / "kept.parquet")["id"].to_list() == [1, 2]
    assert table(database, table="firms").height == 3


@pytest.mark.parametrize("engine", [sqlite3, duckdb])
def test_a_database_is_not_overwritten(engine, run, tmp_path, films_csv):
    file = made(engine, tmp_path / "shop.db", FIRMS)
    before = contents(tmp_path)
    for source, target in ((file, file), (films_csv, file), (file, f"{file}-wal")):
        assert run("duplicates", source, "--unique", "--format", "csv", "-o", target).refused("overwrite")
    assert run("index", "create", films_csv, "-o", file, "--force").refused("overwrite the database")
    with pytest.raises(LikewiseError, match="overwrite the database"):
        likewise.Collection(file).save(file, force=True)
    assert contents(tmp_path) == before


def test_a_wal_database_is_read_whole_and_gets_no_files(tmp_path):
    file = made(sqlite3, tmp_path / "shop.db", "PRAGMA journal_mode = WAL;" + FIRMS)
    assert table(file).height == 3
    assert list(tmp_path.iterdir()) == [file]
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute("INSERT INTO firms (id) VALUES (4)")
        assert table(file).height == 4


@pytest.mark.parametrize("engine", [sqlite3, duckdb])
def test_a_damaged_database_is_no_index(engine, run, write, tmp_path):
    start = made(engine, tmp_path / "shop.db", FIRMS).read_bytes()[:200]
    assert run("columns", write("cut.db", start)).refused("The database", "cannot be read")


def test_the_option_on_another_file_gets_a_notice(films_csv, run):
    assert "--sql has no effect" in run("columns", films_csv, "--sql", "SELECT 1").err


@pytest.mark.parametrize("database", ["duckdb", pytest.param("postgres", marks=pytest.mark.slow)], indirect=True)
def test_columns_keep_their_types(database):
    query = """
        SELECT true AS a, 9007199254740993 AS b, 1.25::numeric(8, 2) AS c, DATE '2024-02-01' AS d, ARRAY['x'] AS e,
        INTERVAL '3 months' AS f, 'ab'::bytea AS g, TIME '10:30' AS h, NULL::int AS i, ARRAY[0.5::float8] AS j
    """
    found = table(database, sql=query)
    day, time = datetime.date(2024, 2, 1), datetime.time(10, 30)
    assert found.drop("f").row(0) == (True, 9007199254740993, Decimal("1.25"), day, ["x"], b"ab", time, None, [0.5])
    assert found["f"][0].startswith("3 mon")
    assert found["i"].dtype == pl.Int32


def test_a_missing_extra_is_named(tmp_path, monkeypatch, run):
    file = made(duckdb, tmp_path / "shop.db", FIRMS)
    monkeypatch.setitem(sys.modules, "duckdb", None)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert run("columns", file).refused("extra 'duckdb'")
    assert run("columns", f"postgresql:///shop?host={tmp_path}").refused("extra 'postgres'")


@pytest.mark.slow
def test_schemas_and_rights(server, url, run, tmp_path):
    assert table(url, table="old.firms").rows() == [("Gone",)]
    assert run("columns", url.replace("ann:", "guest:"), "--table", "firms").refused("permission denied", "firms")
    assert run("columns", url.replace(SECRET, "wrong")).refused("authentication failed")
    assert run("columns", f"postgresql:///shop?host={tmp_path}").refused("cannot be read", "connection")
    assert name_of(url) == f"postgresql://ann@{server}/postgres"


@pytest.mark.slow
@pytest.mark.parametrize(
    "form",
    [
        "postgresql://nobody:{secret}@{server}/postgres",
        "postgres://ann:{secret}@{server}/absent",
        "postgresql://{server}/absent?user=ann&password={secret}",
        "postgresql://{server}/postgres?password=x&{secret}",
        "postgresql://{server}/postgres&password={secret}",
        "postgresql://ann:x@{secret}@{server}/postgres",
        "postgresql://ann:x/{secret}@{server}/postgres",
        "postgresql://ann:{secret}%zz@{server}/postgres",
        "postgresql://ann:x {secret}@[{server}/postgres",
        "postgresql://ann:{secret}",
        "postgresql:/ann:{secret}@{server}",
        "postgresq://ann:{secret}@{server}",
        "postgresql+psycopg://ann:{secret}@{server}",
        "user=ann password={secret}",
    ],
)
def test_no_error_shows_a_password(server, form, run, films_csv, tmp_path):
    url = form.format(secret=SECRET, server=server)
    for arguments in (
        ("duplicates", url, "--unique", "-o", tmp_path / "out.csv"),
        ("match", films_csv, url),
        ("recommend", films_csv, f"--ratings={url}"),
        ("index", "check", url),
        ("columns", films_csv, url),
        (url,),
    ):
        ran = run(*arguments)
        assert ran.status == 2
        assert SECRET not in "".join((ran.out + ran.err).replace("│", "").split())
    with pytest.raises(LikewiseError) as raised:
        likewise.Collection(url)
    assert SECRET not in "".join(traceback.format_exception(raised.value))


@pytest.mark.slow
def test_no_result_holds_a_password(server, run, serve, tmp_path):
    url = f"postgresql://{server}/postgres?user=ann&password={SECRET}"
    ran = run("index", "create", url, "--table", "firms", "-o", tmp_path / "a.likewise")
    assert ran.status == 0
    assert SECRET not in ran.err
    assert SECRET.encode() not in (tmp_path / "a.likewise").read_bytes()
    assert SECRET.encode() not in pickle.dumps(likewise.Collection(url, table="firms"))
    address = serve(url, "--match", url, "--table", "bills=firms")
    paths = httpx.get(f"{address}/openapi.json").json()["paths"]
    for path in ("/", "/openapi.json", *paths):
        assert SECRET not in httpx.get(address + path).text


@pytest.mark.slow
def test_the_password_reaches_the_server_from_any_job(url, run, tmp_path):
    index = tmp_path / "a.likewise"
    for arguments in (
        ("index", "create", url, "-o", index),
        ("index", "add", index, url),
        ("index", "sync", index, url),
        ("merge", url, url),
        ("passages", url, url, "--text", "name", "-o", tmp_path / "report.html"),
        ("duplicates", url, "--new", url, "--unique"),
        ("compare", "Acme", "Bolt", "--background", url),
        ("standardize", url, "--text", "name"),
    ):
        ran = run(*arguments, "--table", "firms")
        assert ran.status == 0, ran.err
        assert SECRET not in ran.out + ran.err
    assert not any(SECRET.encode() in file.read_bytes() for file in tmp_path.iterdir())
    assert len(likewise.merge(url, url, table="bills=firms")) > 0
