"""The GPU's plan against brute force. Without a GPU, its code runs on NumPy with small tiles and fewer rows."""

import importlib
import signal
from dataclasses import replace

import fake_cupy
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reference import HAS_GPU, assert_same, best, dense, random_rows, scores_of, triples

import likewise
from likewise.arrays import scale_rows, with_values
from likewise.engine.exact import join
from likewise.engine.exact.candidates import search_of
from likewise.engine.gpu import choice
from likewise.engine.rows import Hits

TILE = 1024 if HAS_GPU else 32
KINDS = ["plain", "signed", "ties", "masses", "lengths", "clipped", "dense", "mixed", "extreme"]
seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=12, suppress_health_check=list(HealthCheck)
)


@pytest.fixture(autouse=True)
def plan(monkeypatch):
    """The module of the plan, with the smallest tiles."""
    if HAS_GPU:
        monkeypatch.setattr("likewise.engine.gpu.plan._THREADS", (32,))
    else:
        fake_cupy.install(monkeypatch)
    monkeypatch.setattr("likewise.engine.gpu.tiles._COMMON_SHARE", 1 / 12)  # so that there are many rare columns too
    yield importlib.import_module("likewise.engine.gpu.plan")
    choice.card.cache_clear()
    choice.say_once.cache_clear()


def rows_of(rng, tiles, kind):
    size = int(tiles * TILE) + 1
    rows = random_rows(rng, size, {"dense": "plain", "mixed": "masses", "extreme": "plain"}.get(kind, kind))
    if kind in ("dense", "mixed"):
        vectors = rng.normal(0, 0.1, (size, 70)).astype(np.float32) * (rng.random((size, 1)) < 0.9)
        rows = replace(rows, dense=vectors, sparse=rows.sparse[:, : 0 if kind == "dense" else None])
    if kind == "extreme":  # in rows and within them, far beyond the range of float16
        matrix = with_values(rows.sparse, rows.sparse.data * 10 ** rng.uniform(-9, 0, rows.sparse.nnz))
        rows = replace(rows, sparse=scale_rows(matrix, 10 ** rng.uniform(-2, 3, size)), ceiling=np.inf)
    return replace(rows, device="cuda")


def hold_only(tiles, plan, patch):
    patch.setattr(plan, "_sizes", lambda *_: (plan._THREADS[0], tiles))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@seeded
@given(
    seed=st.integers(0, 2**32),
    tiles=st.sampled_from([0, 0.97, 1, 2.3]),
    other_tiles=st.sampled_from([None, None, 0, 1.5]),
    k=st.sampled_from([1, 3, 10, None]),
    min_score=st.sampled_from([None, None, 0.5, 1.0]),
    held=st.sampled_from([1, 2, 9]),
    modulus=st.sampled_from([None, None, 2, 13]),
)
def test_nearest_equals_brute_force(plan, kind, seed, tiles, other_tiles, k, min_score, held, modulus):
    rng, k = np.random.default_rng(seed), 200 if HAS_GPU and k is None else k
    left, right = rows_of(rng, tiles, kind), None if other_tiles is None else rows_of(rng, other_tiles, kind)
    rule = modulus and (lambda rows, others: (rows + others) % modulus == 0)
    with pytest.MonkeyPatch.context() as patch:
        hold_only(held, plan, patch)
        found = join.nearest(left, right, k=k, min_score=min_score, rule=rule)
    scores = scores_of(left, left if right is None else right)
    scores *= rule(*np.indices(scores.shape)) if rule else 1
    assert_same(triples(found), best(scores, k, min_score, right is None))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("two_sided", [False, True])
def test_pairs_above_a_score_that_some_pair_has_exactly(plan, kind, two_sided, monkeypatch):
    hold_only(2, plan, monkeypatch)
    rng = np.random.default_rng(1)
    left, right = rows_of(rng, 2.5, kind), rows_of(rng, 1.2, kind) if two_sided else None
    scores = scores_of(left, right) if two_sided else np.triu(scores_of(left, left), 1)
    min_score = np.quantile(scores[scores > 0], 1 - 5 / TILE, method="nearest")
    found = Hits.joined(list(join.pairs_above(left, right, min_score=min_score)))
    assert_same(triples(found), sorted(best(scores, min_score=min_score)))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_bounds_hold_for_every_pair(plan, kind):
    rng = np.random.default_rng(2)
    left, right = rows_of(rng, 1.1, kind), rows_of(rng, 1.1, kind)
    search, found = search_of(left, right, None, None), []
    with plan.gpu_plan(search, None, np.full(len(left), -1, np.float32), lambda done: None) as running:
        running.search(running.bands[0], found.append)
    rows, others, low, high = map(np.concatenate, zip(*found, strict=True))
    own, other = (np.hstack([dense(side.sparse), side.dense]) for side in (left, right))
    true = own @ other.T / np.maximum.outer(left.mass, right.mass)
    assert (low <= true[rows, others]).all() and (true[rows, others] <= high).all()
    assert (high - low <= 0.004 * left.lengths[rows] * right.lengths[others] / left.mass[rows]).all()
    is_missing = np.ones(true.shape, bool)
    is_missing[rows, others] = False
    assert len(rows) == (~is_missing).sum() and (true[is_missing] <= 0).all()
    assert left.signed or (true[rows, others] > 0).all()


def test_few_more_than_the_k_best_reach_the_cpu(plan, monkeypatch):
    monkeypatch.setattr("likewise.engine.gpu.nominees._FEWEST_GROUPS", 32)
    rng = np.random.default_rng(3)
    search, found = search_of(rows_of(rng, 1, "dense"), rows_of(rng, 6, "dense"), None, None), []
    with plan.gpu_plan(search, 3, search.initial_thresholds(), lambda done: None) as running:
        running.search(running.bands[0], found.append)
    assert sum(len(batch.rows) for batch in found) <= 4 * len(search.left)


@pytest.mark.slow
def test_copies_that_overflow_the_gpus_list():
    rows = rows_of(np.random.default_rng(4), 0.2, "ties")
    rows = rows.take(np.flatnonzero(rows.lengths)[np.arange(5 * TILE) % 8 // 7])
    assert_same(triples(join.nearest(rows, k=3)), best(scores_of(rows, rows), 3, None, True))


@pytest.mark.parametrize("held", [1, 9])
def test_both_ways_at_once(plan, held, monkeypatch):
    hold_only(held, plan, monkeypatch)
    left, right = (rows_of(np.random.default_rng(seed), seed / 4, "masses") for seed in (5, 7))
    there, back = join.nearest_both_ways(left, right, k=3, min_score=0.2, rule=lambda a, b: b != a + 1, threads=2)
    scores = scores_of(left, right) * (1 - np.eye(len(left), len(right), 1))
    assert_same(triples(there), best(scores, 3, 0.2))
    assert_same(triples(back), best(scores.T, 3, 0.2))


def test_a_left_side_of_its_own():
    rows = rows_of(np.random.default_rng(6), 1.5, "plain")
    terms = np.eye(300) + 0.2 * (np.eye(300, k=1) + np.eye(300, k=-1))
    rows = replace(rows, left_sparse=type(rows.sparse)(rows.sparse @ terms))
    assert_same(triples(join.nearest(rows, k=4)), best(scores_of(rows.on_left, rows), 4, None, True))


@pytest.mark.parametrize("scale", [1e-11, 1, 1e11])
def test_top_k_is_the_same_on_both_devices(scale, caplog):
    matrix = rows_of(np.random.default_rng(7), 1.5, "plain").sparse * scale
    found, expected = (likewise.top_k(matrix, k=3, device=device) for device in ("cuda", "cpu"))
    assert expected.nnz and (found != expected).nnz == 0 and caplog.text.count("Searching on the GPU") == 1


def test_tiles_shrink_to_fit_the_memory(plan, monkeypatch):
    monkeypatch.setattr(plan, "_THREADS", (256, 128, 64, 32))
    rows = rows_of(np.random.default_rng(8), 1, "dense").take(np.arange(100_000) % TILE)
    search = search_of(rows, None, None, None)

    def sizes(megabytes):
        monkeypatch.setattr(plan, "free_bytes", lambda: megabytes << 20)
        return plan._sizes(search, plan.Layout(search), 10)

    assert [sizes(free)[0] for free in (8000, 2000, 400, 120)] == [256, 128, 64, 32]
    with pytest.raises(MemoryError):
        sizes(20)


def test_a_lack_of_memory_gives_the_cpus_result_or_an_error(plan, monkeypatch, caplog):
    rows = rows_of(np.random.default_rng(9), 2.5, "plain")
    hold_only(1, plan, monkeypatch)
    monkeypatch.setattr(join, "wants_gpu", lambda *_: True)

    def failing(self, band, offer, search=plan.GpuPlan.search):
        if band.start:
            raise MemoryError
        search(self, band, offer)

    monkeypatch.setattr(plan.GpuPlan, "search", failing)
    with pytest.raises(likewise.LikewiseError, match="too little free memory"):
        join.nearest(rows, k=3)
    rows, scores = replace(rows, device=None), scores_of(rows, rows)
    assert_same(triples(join.nearest(rows, k=3)), best(scores, 3, None, True))
    found = Hits.joined(list(join.pairs_above(rows, min_score=0.8)))
    assert_same(triples(found), sorted(best(np.triu(scores, 1), min_score=0.8)))
    assert caplog.text.count("too little free memory. Searching on the CPU.") == 1


def test_a_missing_driver_is_an_error_only_if_the_gpu_was_asked_for(monkeypatch, caplog):
    def no_driver(*_):
        raise RuntimeError("cudaErrorInsufficientDriver: CUDA driver version is insufficient")

    for name in ("getDeviceProperties", "memGetInfo"):
        monkeypatch.setattr(importlib.import_module("cupy").cuda.runtime, name, no_driver)
    with pytest.raises(likewise.LikewiseError, match="driver version is insufficient"):
        likewise.top_k(np.ones((3, 2)), device="cuda")
    monkeypatch.setattr(join, "wants_gpu", lambda *_: True)
    assert likewise.top_k(np.ones((3, 2))).nnz == 6 and "insufficient. Searching on the CPU" in caplog.text


def test_only_a_large_job_that_cannot_be_pruned_takes_the_gpu():
    rng = np.random.default_rng(10)
    small = replace(random_rows(rng, 2000, "plain"), device=None)
    large = small.take(np.arange(400_000) % 2000)
    assert join.wants_gpu(search_of(large, None, None, None), 2)
    assert not join.wants_gpu(search_of(replace(large, device="cpu"), None, None, None), 2)
    assert not join.wants_gpu(search_of(small, None, None, None), 2)
    apart = type(large).of(type(large.sparse)((np.ones(400_000), np.arange(400_000) // 2, np.arange(400_001))), None)
    assert not join.wants_gpu(search_of(apart, None, None, None), 2)


def test_progress_is_reported_and_ctrl_c_ends_the_search(plan):
    search, shares = search_of(rows_of(np.random.default_rng(11), 3, "plain"), None, None, None), []

    def run(report):
        with choice.or_on_cpu(None), plan.gpu_plan(search, 3, search.initial_thresholds(), report) as running:
            running.search(running.bands[0], lambda found: None)

    run(shares.append)
    assert len(shares) == 4 and shares == sorted(shares) and shares[0] < 0.3 and shares[-1] == 1
    with pytest.raises(KeyboardInterrupt):
        run(lambda done: signal.default_int_handler(signal.SIGINT, None))
