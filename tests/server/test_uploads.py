"""Uploaded files over HTTP: whose they are, their limits, and when they are removed."""

import gzip
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
from fastapi.testclient import TestClient

import likewise
from likewise.server.guard import Access
from likewise.server.uploads.app import create_uploads_app
from likewise.server.uploads.job import safe_name
from likewise.server.uploads.limits import Limits

pytestmark = pytest.mark.slow

CUSTOMERS = Path(__file__).parents[2] / "examples" / "customers.csv"
ANN, BO = ({"likewise-key": digit * 32} for digit in "ab")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where the service keeps its uploads."""
    (own := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(own))
    monkeypatch.setenv("TMPDIR", str(own))
    return own


@contextmanager
def service(access=None, **limits):
    with TestClient(create_uploads_app(access or Access(), Limits(**limits)), "http://127.0.0.1", headers=ANN) as api:
        yield api


def begin(api, task="clean", **files):
    job = "/api/jobs/" + api.post("/api/jobs", json={"task": task}).raise_for_status().json()["id"]
    for stem, content in files.items():
        add(api, job, f"{stem}.csv", content).raise_for_status()
    return job


def add(api, job, name, content):
    return api.post(f"{job}/files", params={"name": name}, content=content)


def until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    raise AssertionError("it did not happen")


def made(api, job, wanted="result"):
    api.post(f"{job}/make/{wanted}").raise_for_status()
    until(lambda: not api.get(job).json()["step"])
    return api.get(job).json()


def review(api, job, route="", **options):
    return api.post(f"{job.removeprefix('/api')}/api/review{route}", json={}, **options)


def stored(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def workers():
    return [own for own in psutil.Process().children() if "likewise.server.uploads.process" in own.cmdline()]


def test_a_job_is_private_to_its_browser_and_removed_on_request(folder):
    with service() as api:
        job = begin(api, customers=CUSTOMERS.read_bytes())
        assert made(api, job)["result"] == {}
        assert api.get("/api/jobs", headers=BO).json()["jobs"] == []
        routes = ("files?name=a.csv", "example", "remove-file?name=customers.csv", "reverse", "options", "make/tables")
        others = [api.post(f"{job}/{route}", json={}, headers=BO) for route in (*routes, "cancel", "report", "remove")]
        others += [api.get(job, headers=BO), review(api, job, headers=BO), review(api, job, "/result", headers=BO)]
        assert {(own.status_code, own.text) for own in others} == {(404, api.get("/api/jobs/none").text)}
        assert api.get(job, headers={"likewise-key": ""}).status_code == 422
        assert review(api, job).json()["pair"]["columns"][0]["name"] == "name"
        assert next(folder.iterdir()).stat().st_mode & 0o077 == 0
        api.post(f"{job}/remove").raise_for_status()
        assert (stored(folder), workers(), api.get(job).status_code) == ([], [], 404)


def test_files_are_removed_when_idle(folder):
    with service(idle=0.01) as api:
        job = begin(api, a=b"name\nAnn\n")
        until(lambda: not stored(folder))
        assert "after 0.01 minutes without use" in api.get(job).json()["detail"]
        assert workers() == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_files_are_removed_at_exit(folder, ending):
    command = [sys.executable, "-m", "likewise", "serve", "--port", "0"]

    def default_signals():  # a test run in the background ignores some
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=default_signals) as server:
        address = re.search(r"http://[\d.:]+", server.stderr.readline())[0]
        with httpx.Client(base_url=address, headers=ANN, trust_env=False, timeout=60) as api:
            begin(api, a=b"name\nAnn\n")
        assert stored(folder) == ["a.csv"]
        [worker] = psutil.Process(server.pid).children()
        server.send_signal(ending)
        assert "Traceback" not in server.stderr.read()
    assert list(folder.iterdir()) == []
    assert not worker.is_running()


def test_wrong_and_oversized_files_are_refused(folder, tmp_path):
    likewise.Collection(CUSTOMERS).save(index := tmp_path / "index.likewise")
    with sqlite3.connect(database := tmp_path / "a.db") as connection:
        connection.execute("create table t (name)")
    with service(size=1) as api:
        job = begin(api, "match", a=b"name\n" + b"x" * 600_000)
        for name, content, cause in [
            ("photo.png", b"\x89PNG", "photo.png is not a table"),
            ("b.csv", b"", "b.csv is empty"),
            ("b.csv", index.read_bytes(), "a database or a saved index"),
            ("b.csv", database.read_bytes(), "a database or a saved index"),
            ("b.csv", b"x" * 500_000, "past the limit of 1 MB"),
            ("b.csv", b"x" * 2_000_000, "past the limit"),
        ]:
            assert cause in add(api, job, name, content).json()["detail"]
        assert stored(folder) == ["a.csv"]
        assert "at least 2 files" in api.post(f"{job}/make/tables").json()["detail"]
        add(api, job, "broken.xlsx", b"not a workbook").raise_for_status()
        assert "at most 2 files" in add(api, job, "c.csv", b"name\n").json()["detail"]
        assert made(api, job, "tables")["problem"].startswith("broken.xlsx ")


def test_no_file_takes_the_place_of_another_or_leaves_its_folder(folder):
    with service() as api:
        job = begin(api, "passages")
        for name, content in [("a.txt", b"one"), ("a.txt", b"one"), ("a.txt", b"two"), ("../../.b.txt", b"three")]:
            files = add(api, job, name, content).json()["files"]
        assert files == [["a.txt", 3], ["a (2).txt", 3], ["b.txt", 5]]
        assert len({path.parent for path in folder.rglob("*.txt")}) == 1
    assert [safe_name(name) for name in ("a\0b.csv", "~$x.docx", "...txt")] == ["a_b.csv", "x.docx", "file.txt"]
    assert len(safe_name("é" * 500 + ".csv").encode()) < 255


def test_the_memory_of_all_jobs_is_limited(folder):
    with service(memory=100) as api:
        assert "100 MB of memory" in api.post("/api/jobs", json={"task": "clean"}).json()["detail"]
    with service(jobs=1) as api:
        begin(api)
        assert "limit of 1 jobs" in api.post("/api/jobs", json={"task": "clean"}, headers=BO).json()["detail"]
    with service(memory=450) as api:
        job = begin(api, "explore")
        rows = b"".join(b"%d," % row + (b"%x " % row**9 * 20 + b"storm at sea " * 60) + b"\n" for row in range(1000))
        add(api, job, "large.csv.gz", gzip.compress(b"n,text\n") + gzip.compress(rows) * 600).raise_for_status()
        assert "450 MB of memory" in made(api, job)["problem"]
        assert (workers(), stored(folder)) == ([], ["large.csv.gz"])


def test_work_can_be_cancelled_and_begun_again(folder):
    with service() as api:
        job = begin(api, customers=CUSTOMERS.read_bytes())
        assert api.post(f"{job}/make/result").json()["step"] == "Reading"
        state = api.post(f"{job}/cancel").json()
        assert (state["step"], state["result"], state["problem"], workers()) == (None, None, None, [])
        assert "not ready" in review(api, job).json()["detail"]
        assert made(api, job)["result"] == {}
        assert api.post(f"{job}/options", json={"kind": ["phone:ignore"]}).json()["result"] is None


def test_who_may_upload(run, folder):
    for access in (Access("0.0.0.0", public=True), Access(hosts=("proxy.example",))):
        with pytest.raises(likewise.LikewiseError, match="needs a token"):
            create_uploads_app(access, Limits())
    with service(Access("0.0.0.0", token="secret")) as api:
        assert api.post("/api/jobs", json={"task": "clean"}).status_code == review(api, "/jobs/a").status_code == 401
        assert api.get("/api/jobs", headers={"authorization": "Bearer secret"}).status_code == 200
    assert run("serve", "--show", "name").refused("--show has no effect without a SOURCE")
    assert run("serve", CUSTOMERS, "--upload-size", 5).refused("--upload-size has no effect with a SOURCE")


def test_a_service_with_a_source_takes_no_uploads(serve):
    assert httpx.post(f"{serve(CUSTOMERS)}/api/jobs", json={"task": "clean"}, headers=ANN).status_code == 404
