"""The patterns of --ignore."""

import re
import threading
from concurrent.futures import CancelledError

import polars as pl
import pytest

import likewise
from likewise.parallel import in_order
from likewise.text import ignoring as markup

TEXTS = ["TICKET-1 printer jam", "ticket-2 printer jam", "broken screen"]


def test_flags_are_kept(tmp_path):
    pattern = re.compile(r"ticket - \d+  # the number", re.I | re.X)
    assert set(likewise.Vectorizer(ignore=pattern).fit(TEXTS).get_feature_names_out()) == {
        *("printer", "jam", "broken", "screen")
    }
    likewise.Collection(TEXTS, ignore=[pattern]).save(tmp_path / "a.likewise")
    saved = likewise.open(tmp_path / "a.likewise", ignore=pattern)
    saved.add(["Ticket-3 broken screen"])
    assert saved.neighbors(k=1)["score"].to_list() == pytest.approx([1] * 4)


@pytest.mark.parametrize(
    "pattern",
    [r"a{e}", r"{d}", r"a{2}", r"a{,1}b", r"\{d\}", r"(?P<x>a)(?P=x)", r"(?<=a)b", r"(?ms)^-- .*\Z", r"\N{EM DASH}"],
)
def test_the_syntax_is_pythons(pattern):
    text = "aab a{e} {d} —\n-- \nAnn"
    assert markup.without_matches(pl.Series([text]), (pattern,)).item() == re.sub(pattern, " ", text)


def test_endless_backtracking_is_refused(monkeypatch):
    monkeypatch.setattr(markup, "_SPARE_SECONDS", 0.01)
    with pytest.raises(likewise.LikewiseError, match="takes too long"):
        likewise.Collection(["a" * 60 + "!b", "b"], ignore=r"(a|aa|a)+\1b")


def test_workers_stop_when_nobody_waits():
    started, stopped = threading.Event(), []

    def work(task):
        if task == 0:
            started.wait()
            raise KeyboardInterrupt
        started.set()
        try:
            for _ in range(100_000):
                markup.without_matches(pl.Series(TEXTS), ("jam",))
        except CancelledError:
            stopped.append(task)

    with pytest.raises(KeyboardInterrupt):
        list(in_order(work, [0, 1], 2))
    assert stopped == [1]
