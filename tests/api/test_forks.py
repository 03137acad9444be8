"""A forked child works, or says at once why it cannot."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="fork is the default only on Linux")

SCRIPT = """
import os, signal, likewise
from likewise import Collection
texts = ["sea storm", "sea road", "long road"]
{before}
for call in {calls!r}:
    if not os.fork():
        signal.alarm(100)
        try:
            eval(call)
            print("works", flush=True)
        except likewise.LikewiseError as error:
            print(error, flush=True)
        os._exit(0)
    os.wait()
"""
FRESH = ["Collection(texts).neighbors()", "likewise.compare(*texts[:2])", "likewise.match(texts, texts)"]


def in_children(before, calls):
    command = [sys.executable, "-c", SCRIPT.format(before=before, calls=calls)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.mark.slow
def test_a_child_forked_before_polars_was_used_works():
    assert in_children("", FRESH) == ["works"] * len(FRESH)


@pytest.mark.slow
def test_a_child_forked_later_names_spawn():
    calls = [*FRESH, "c.neighbors()", "c.similar(query='sea')", "c.add(['sky'])", "c.remove(0)", "v.transform(texts)"]
    lines = in_children("c = Collection(texts); v = likewise.Vectorizer().fit(texts)", calls)
    assert ["spawn" in line for line in lines] == [True] * len(calls)
