"""One query at a time on 36,000 films: in Python, and through the service under load."""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from common import FILMS, LIKEWISE, report, run_cases, seconds
from scipy import sparse
from sklearn.metrics.pairwise import linear_kernel

import likewise

CLIENTS, SECONDS, SECONDS_BETWEEN_WRITES = 32, 60, 10

PEER_SERVER = """
import socket, sys, fastapi, numpy as np, scipy.sparse, uvicorn
from sklearn.metrics.pairwise import linear_kernel
X, app = scipy.sparse.load_npz(sys.argv[1]), fastapi.FastAPI()
@app.get("/api/similar")
def similar(to: int, k: int = 10):
    scores = linear_kernel(X, X[[to]]).ravel()
    best = np.argpartition(-scores, k + 1)[: k + 1]
    return {"results": [{"id": int(at), "score": scores[at]} for at in best[np.argsort(-scores[best])] if at != to]}
listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"http://127.0.0.1:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
"""


def vectors_of(films):
    return sparse.csr_matrix(films._backend.corpus.vectors.rows.sparse)


def in_python(data):
    films = likewise.Collection(data / FILMS)
    matrix, ids, rows = vectors_of(films), films.ids, np.random.default_rng(0).integers(len(films), size=300).tolist()
    genres = ("Comedy", "Drama", "Horror")

    def ours():
        for n, row in enumerate(rows):
            films.similar(ids[row], where=f"year >= {1900 + n // 3} and genres has '{genres[n % 3]}'")

    theirs = seconds(lambda: [np.argsort(-linear_kernel(matrix, matrix[row]).ravel())[:11] for row in rows])
    report("A filtered `similar` call", seconds(ours) / len(rows), linear_kernel=theirs / len(rows))


@contextmanager
def serving(*command):
    with subprocess.Popen([str(part) for part in command], stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(int(m[1]) for line in server.stderr if (m := re.search(r"127.0.0.1:(\d+)", line))), server.pid
        finally:
            server.terminate()


def hammer(port, names, meanwhile):
    """Returns the requests a second, and the distinct answers for each name. Any error stops the run."""
    end, answers = time.monotonic() + SECONDS, set()

    def client(first):
        connection, count = http.client.HTTPConnection("127.0.0.1", port), 0
        while time.monotonic() < end:
            name = names[(first * 7 + count) % len(names)]
            connection.request("GET", f"/api/similar?to={name}&k=10")
            response = connection.getresponse()
            answers.add((name, response.read()))
            assert response.status == 200
            count += 1
        return count

    with ThreadPoolExecutor(CLIENTS) as pool:
        counts = pool.map(client, range(CLIENTS))
        while time.monotonic() + SECONDS_BETWEEN_WRITES < end:
            time.sleep(SECONDS_BETWEEN_WRITES)
            meanwhile()
        return sum(counts) / SECONDS, answers


def service(data):
    films = likewise.Collection(data / FILMS)
    rows = np.random.default_rng(0).integers(len(films), size=200).tolist()
    names, batches, memory = [films.ids[row] for row in rows], [], []
    with tempfile.TemporaryDirectory() as folder:
        index, matrix = Path(folder) / "films.likewise", Path(folder) / "films.npz"
        films.save(index)
        sparse.save_npz(matrix, vectors_of(films))
        with serving(sys.executable, "-c", PEER_SERVER, matrix) as (port, _):
            theirs, _ = hammer(port, rows, lambda: None)
        with serving(*LIKEWISE, "serve", index, "--port", 0) as (port, pid):

            def write():
                memory.append(round(psutil.Process(pid).memory_info().rss / 1e6))
                batches.append(
                    [{"title": f"Film {n}", "extract": f"An American comedy film, part {n}"} for n in range(20)]
                )
                likewise.open(index, lazy=True).add(batches[-1])

            ours, answers = hammer(port, names, write)
    right = set()
    for batch in [[], *batches]:
        films.add(batch)
        right |= {(name, tuple(films.similar(name)["id", "score"].rows())) for name in names}
    given = {(name, tuple((hit["id"], hit["score"]) for hit in json.loads(body)["results"])) for name, body in answers}
    print(f"Service: {ours:.0f} requests a second, linear_kernel {theirs:.0f}: {ours / theirs:.1f}x")
    print(f"{len(given - right)} of {len(given)} distinct answers differ from the library's.")
    print(f"Megabytes before each write: {memory}")


if __name__ == "__main__":
    run_cases(__doc__, in_python, service)
