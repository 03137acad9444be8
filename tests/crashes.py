"""Kill a writer at random moments: `python tests/crashes.py 200`. The tests do the same a few times."""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import likewise

# It says when its transaction first writes, and spills at once, so that kills fall on a half-written file.
WRITER = """
import sys, likewise
from likewise.store.container import Container
put = Container.put
def announce(self, data):
    if Container.put is announce:
        Container.put = put
        self._connection.execute("PRAGMA cache_size = 1")
        print(flush=True)
    return put(self, data)
Container.put = announce
likewise.open(sys.argv[1], lazy=True).add([{"id": n, "text": f"new{n} text " * 9} for n in range(0, 6000, 3)])
print(flush=True)
"""


def state(path):
    collection = likewise.open(path)
    return collection.check(), collection.ids, collection.similar(3, k=50, show="text").rows()


def write(path, seconds=None):
    """Returns how long the write took, if it was not killed."""
    with subprocess.Popen([sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        start = time.perf_counter()
        writer.stdout.readline() if seconds is None else time.sleep(seconds)
        writer.kill()
        return time.perf_counter() - start


def kill_writers(folder, times):
    """How often each state was left."""
    original, path = folder / "original", folder / "changed"
    likewise.Collection([{"id": n, "text": f"old{n} text w{n % 7}"} for n in range(3000)]).save(original)
    duration = max(write(shutil.copy(original, path)) for _ in range(2))
    states = {"old": state(original), "new": state(path)}
    assert states["old"] != states["new"]
    outcomes, rng = Counter(), random.Random(0)
    for _ in range(times):
        write(shutil.copy(original, path), rng.uniform(0, 1.5 * duration))
        found = state(path)
        outcomes[next((name for name in states if states[name] == found), "another")] += 1
    return outcomes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        outcomes = kill_writers(Path(folder), int(sys.argv[1]))
    print(dict(outcomes))
    sys.exit(outcomes["another"] > 0)
