"""What bounds the service's work, and how it stops."""

import mimetypes
import re
import socket
import subprocess
import sys

import httpx
import pytest
from starlette.testclient import TestClient

from likewise import Collection
from likewise.server import messages
from likewise.server.app import create_app
from likewise.server.guard import BODY_BYTES, Access

TEXTS = [{"text": f"sea storm number {n} " + "wave " * 200} for n in range(30)]


def client():
    return TestClient(create_app(lambda: Collection(TEXTS, text="text"), "texts", Access()), "http://localhost")


@pytest.mark.parametrize(
    ("asked", "limit"),
    [
        ({"query": ["sea " * 4750] * 50, "k": 1000, "why": True}, "100,000"),
        ({"query": ["sea"] * 50, "k": 1000, "why": True}, "12,000"),
        ({"to": list(range(10)), "unlike": list(range(10, 20)), "k": 1000, "why": True}, "12,000"),
    ],
)
def test_too_much_work_is_refused(asked, limit):
    response = client().post("/api/similar", json=asked)
    assert response.status_code == 400 and limit in response.json()["detail"]


def test_too_large_an_answer_is_refused(monkeypatch):
    monkeypatch.setattr(messages, "ANSWER_BYTES", 10_000)
    api = client()
    for route in ("/api/items?show=text", "/api/similar?to=0&show=text"):
        assert api.get(f"{route}&k=3").status_code == 200
        assert "Lower k" in api.get(f"{route}&k=20").json()["detail"]


def test_too_large_a_body_is_refused_in_json():
    for body in (b" " * (BODY_BYTES + 1), iter([b" " * BODY_BYTES, b" "])):
        response = client().post("/api/compare", content=body)
        assert response.status_code == 413 and "1,000,000" in response.json()["detail"]


def test_reasons_quote_only_the_start_of_a_long_query(monkeypatch):
    collection, queries = Collection(TEXTS, text="text"), ["sea wave " * 2000, "storm"]
    table = collection.similar(query=queries, why=True)
    assert {part["because"] for why in table["why"] for part in why} == {queries[0][:79] + "…", "storm"}
    monkeypatch.setattr("likewise.similarity.similar._ENTRIES_AT_ONCE", 6)
    assert collection.similar(query=queries, why=True).equals(table)


def test_the_page_has_the_right_types_whatever_the_registry_says(monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("app.js")[0] == "text/plain"
    api = client()
    assert api.get("/static/app.js").headers["content-type"].startswith("text/javascript")
    assert api.get("/").headers["content-type"].startswith("text/html")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGTERM")
def test_a_stalled_upload_does_not_keep_the_service_up(films_csv):
    command = [sys.executable, "-m", "likewise", "serve", str(films_csv), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(int(found[1]) for line in server.stderr if (found := re.search(r"127.0.0.1:(\d+)", line)))
            with socket.create_connection(("127.0.0.1", port)) as upload:
                upload.sendall(b"POST /api/similar HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
                httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False, timeout=60)
                server.terminate()
                server.wait(60)
                assert "Traceback" not in server.stderr.read()
        finally:
            server.kill()
