"""Slow work holds up no quick work, is shared, and stops when its client has left. Events order each test."""

import asyncio
import gc
import json
import threading
import weakref
from concurrent.futures import CancelledError
from urllib.parse import urlsplit

import pytest

from likewise import Collection, LikewiseError
from likewise.parallel import check_wanted, in_order, wanted_until
from likewise.server import workers
from likewise.server.app import create_app
from likewise.server.guard import Access
from likewise.server.routes import passages, topics

PATIENCE = 60  # seconds until a test that hangs fails
TEXTS = [f"{words} {n}" for words in ("sea storm wave", "desert road sand") for n in range(10)]


class Call:
    """A request whose client can leave."""

    def __init__(self, app, address):
        self.left, self._sent, parts = asyncio.Event(), [], urlsplit(address)
        self._unread = [{"type": "http.request"}]
        scope = {"type": "http", "method": "GET", "path": parts.path, "query_string": parts.query.encode()}
        self._task = asyncio.create_task(app(scope | {"headers": [(b"host", b"localhost")]}, self._receive, self._send))

    async def _receive(self):
        if self._unread:
            return self._unread.pop()
        await self.left.wait()
        return {"type": "http.disconnect"}

    async def _send(self, message):
        self._sent.append(message)

    async def status(self):
        await asyncio.wait_for(self._task, PATIENCE)
        return self._sent[0]["status"]

    async def json(self):
        assert await self.status() == 200
        return json.loads(self._sent[1]["body"])


class Gate:
    """Holds each call of a function until it is opened, and notes how the calls end."""

    def __init__(self, monkeypatch, module, name):
        self.open, self.entered, self.ends, real = threading.Event(), [], [], getattr(module, name)

        def held(*arguments, **keywords):
            self.entered.append(name)
            assert self.open.wait(PATIENCE)
            try:
                result = real(*arguments, **keywords)
            except CancelledError:
                self.ends.append("stopped")
                raise
            self.ends.append("finished")
            return result

        monkeypatch.setattr(module, name, held)


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.002)


def waiting(app):
    return sum(own.waiting for kept in app.state.service.kept._by_owner.values() for own in kept.values())


def served(source=TEXTS, **options):
    return create_app(lambda: Collection(source, **options), "texts", Access())


def test_quick_requests_are_answered_while_slow_ones_wait(monkeypatch):
    app, gate = served(), Gate(monkeypatch, topics, "topics_of")

    async def main():
        kept = Call(app, "/api/topics")
        gate.open.set()
        expected = await kept.json()
        gate.open.clear()
        slow = [Call(app, f"/api/topics?topics={count}") for count in range(1, 2 * workers.QUICK_THREADS)]
        await until(lambda: waiting(app) == len(slow) and len(gate.entered) > workers.SLOW_THREADS)
        assert len((await Call(app, "/api/similar?to=0&k=3").json())["results"]) == 3
        assert await Call(app, "/api/topics").json() == expected
        assert len(gate.entered) == 1 + workers.SLOW_THREADS and gate.ends == ["finished"]
        for call in slow:
            call.left.set()
            await call.status()
        gate.open.set()
        await until(lambda: len(gate.ends) == len(gate.entered))
        assert len(gate.entered) == 1 + workers.SLOW_THREADS  # what was queued never starts

    asyncio.run(main())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "name", "addresses"),
    [
        (topics, "topics_of", ["/api/topics", "/api/topics?summary=true", "/api/topics?show=text"]),
        (passages, "read_wording", ["/api/passages?to=0", "/api/passages?to=1", "/api/passages?to=2"]),
    ],
)
def test_one_computation_serves_all_until_the_index_changes(monkeypatch, tmp_path, module, name, addresses):
    Collection(TEXTS).save(path := tmp_path / "texts.likewise")
    app, gate = served(path), Gate(monkeypatch, module, name)
    earlier = weakref.ref(app.state.service.live.current())

    async def main():
        first, *others = (Call(app, address) for address in addresses)
        await until(lambda: waiting(app) == 3)
        first.left.set()
        assert await first.status() == 499
        gate.open.set()
        for call in (*others, Call(app, addresses[0])):
            await call.json()
        assert gate.ends == ["finished"]
        Collection(path).add(["sea storm again"])
        await until(lambda: len(app.state.service.live.current()) == 21)
        await Call(app, addresses[0]).json()
        assert gate.ends == ["finished"] * 2

    asyncio.run(main())
    gc.collect()
    assert earlier() is None


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("module", "name", "address"),
    [
        (topics, "topics_of", "/api/topics"),
        (topics, "topics_of", "/api/map"),
        (passages, "read_wording", "/api/passages?to=0"),
    ],
)
def test_work_stops_when_its_client_has_left(monkeypatch, threads, module, name, address):
    app, gate = served(threads=threads), Gate(monkeypatch, module, name)

    async def main():
        call = Call(app, address)
        await until(lambda: gate.entered)
        call.left.set()
        assert await call.status() == 499
        await until(lambda: not app.state.service.kept._by_owner[app.state.service.live.current()])
        await Call(app, "/api/items").json()  # by now, the cancellation has reached the thread
        gate.open.set()
        await until(lambda: gate.ends)
        assert gate.ends == ["stopped"]
        await Call(app, address).json()

    asyncio.run(main())


@pytest.mark.parametrize("threads", [1, 2])
def test_a_loop_stops_between_its_tasks(threads):
    end, done = threading.Event(), []

    def work(task):
        done.append(task)
        end.set()

    with wanted_until(end), pytest.raises(CancelledError):
        list(in_order(work, range(100), threads))
    assert len(done) <= threads
    with wanted_until(end), wanted_until(None):
        check_wanted()


def test_quick_work_that_is_queued_outlasts_its_client():
    pool, free, saved = workers.Workers(), threading.Event(), threading.Event()

    async def main():
        busy = [asyncio.create_task(pool.run(lambda: free.wait(PATIENCE))) for _ in range(workers.QUICK_THREADS)]
        saving = asyncio.create_task(pool.run(saved.set))
        await asyncio.sleep(0)
        saving.cancel()
        await asyncio.wait([saving])
        free.set()
        await asyncio.gather(*busy)
        await until(saved.is_set)

    asyncio.run(main())


def test_failures_and_the_oldest_results_are_not_kept():
    kept, made = workers.Kept(), []

    async def get(key):
        async def make():
            made.append(key)
            if key == "bad":
                raise LikewiseError("No.")

        await kept.get(kept, key, make)

    async def main():
        await asyncio.gather(get("bad"), get("bad"), return_exceptions=True)
        await asyncio.gather(get("bad"), return_exceptions=True)
        for key in (*range(workers.MOST_KEPT), 0, "new", 0, 1):
            await get(key)

    asyncio.run(main())
    assert made == ["bad", "bad", *range(workers.MOST_KEPT), "new", 1]
