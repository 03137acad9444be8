"""Every plan of the engine against brute force."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import HAS_GPU, assert_same, best, dense, random_rows, scores_of, triples, zipf_rows
from scipy import sparse

import likewise
from likewise.corpus.query_scorer import QueryScorer
from likewise.engine.exact import column_classes, join, lanes, plain, selection
from likewise.engine.exact import dense as dense_products
from likewise.engine.exact.postings import PostingsWalk, cheapest_cut
from likewise.engine.rescoring import score_pairs
from likewise.engine.rows import Hits, all_scores

PLANS = ["chosen", "byte lanes", "float32 lanes", "accumulator", "postings", "pruned postings", *["gpu"] * HAS_GPU]


def force(plan, patch):
    patch.setattr(column_classes, "COMMON", 24)  # so that small inputs have rare columns too
    if plan == "float32 lanes":
        patch.setattr(lanes, "_BYTE_TERMS", -1)
    if plan == "gpu":
        patch.setattr(join, "wants_gpu", lambda search, _: search.left.max_norm and search.right.max_norm)
        patch.setattr(join, "choose_plan", None)
    elif plan == "accumulator":
        patch.setattr(join, "lanes_cost", lambda search: 1e30)
        patch.setattr(join, "unpruned_cost", lambda search: np.inf)
        patch.setattr(join, "can_prune", lambda search: False)
    elif "lanes" in plan:
        patch.setattr(join, "choose_plan", lanes.Lanes)
    elif "postings" in plan:
        is_pruned = "pruned" in plan
        patch.setattr("likewise.engine.exact.prefixes._ENTRIES_PER_THREAD", 20)
        patch.setattr("likewise.engine.exact.postings._SAMPLED_LEFT", 4)
        patch.setattr("likewise.engine.exact.postings._SAMPLED_RIGHT", 16)
        patch.setattr(join, "choose_plan", lambda search, _: PostingsWalk(search, cheapest_cut(search)[1] * is_pruned))


@pytest.mark.slow
@pytest.mark.parametrize("plan", PLANS)
@given(
    seed=st.integers(0, 2**32),
    size=st.sampled_from([0, 1, 2, 63, 64, 65, 130, 300]),
    other_size=st.sampled_from([None, None, 0, 1, 65, 257]),
    kind=st.sampled_from(["plain", "signed", "ties", "masses", "lengths", "clipped"]),
    k=st.sampled_from([1, 3, 10, 1000, None]),
    min_score=st.sampled_from([None, 0.1, 0.5, 0.8, 1.0]),
    threads=st.integers(1, 4),
)
def test_nearest_equals_brute_force(plan, seed, size, other_size, kind, k, min_score, threads):
    rng = np.random.default_rng(seed)
    left = random_rows(rng, size, kind)
    right = None if other_size is None else random_rows(rng, other_size, kind)
    with pytest.MonkeyPatch.context() as patch:
        force(plan, patch)
        found = join.nearest(left, right, k=k, min_score=min_score, threads=threads)
    assert_same(triples(found), best(scores_of(left, left if right is None else right), k, min_score, right is None))


@pytest.mark.slow
@pytest.mark.parametrize("guess", ["sampled", "wild"])
@given(
    seed=st.integers(0, 2**32),
    kind=st.sampled_from(["plain", "signed", "ties", "masses"]),
    two_sided=st.booleans(),
    min_score=st.sampled_from([None, 0.5]),
    plan=st.sampled_from(PLANS),
)
def test_no_estimated_threshold_changes_a_result(guess, seed, kind, two_sided, min_score, plan):
    rng = np.random.default_rng(seed)
    left, right = random_rows(rng, 200, kind), random_rows(rng, 150, kind) if two_sided else None
    with pytest.MonkeyPatch.context() as patch:
        force(plan, patch)
        patch.setattr(join, "_ESTIMATE_FROM", 1)
        patch.setattr(join, "_SAMPLED", 4)
        if guess == "wild":
            patch.setattr(join, "_estimated_minimums", lambda *_: rng.choice([0, 0.3, 0.5, 0.9, 1], 200))
        found = join.nearest(left, right, k=8, min_score=min_score, rule=lambda rows, others: (rows + others) % 5 > 0)
    scores = scores_of(left, right if two_sided else left)
    assert_same(triples(found), best(scores * (np.indices(scores.shape).sum(0) % 5 > 0), 8, min_score, not two_sided))


@pytest.mark.slow
@pytest.mark.parametrize("plan", PLANS)
@given(seed=st.integers(0, 2**32), kind=st.sampled_from(["plain", "signed", "ties", "masses"]), edge=st.floats(0, 1))
def test_pairs_above_a_score_that_some_pair_has_exactly(plan, seed, kind, edge):
    rows = random_rows(np.random.default_rng(seed), 150, kind)
    scores = np.triu(scores_of(rows, rows), 1)
    min_score = np.quantile(np.unique(scores[scores > 0]), edge, method="nearest")
    with pytest.MonkeyPatch.context() as patch:
        force(plan, patch)
        found = Hits.joined(list(join.pairs_above(rows, min_score=min_score, threads=2)))
    assert_same(triples(found), sorted(best(scores, min_score=min_score)))


@pytest.mark.parametrize("plan", PLANS[1:5])
def test_a_tile_plus_one(plan, monkeypatch):
    force(plan, monkeypatch)
    rng = np.random.default_rng(1)
    left, right = random_rows(rng, 70, "plain"), random_rows(rng, 2 * lanes.TILE + 1, "plain")
    assert_same(triples(join.nearest(left, right, k=5)), best(scores_of(left, right), 5))


@pytest.mark.slow
@given(seed=st.integers(0, 2**32), size=st.sampled_from([1, 65, 300]), two_sided=st.booleans())
def test_a_dense_part_beside_a_sparse_one(seed, size, two_sided):
    rng = np.random.default_rng(seed)
    left, right = (
        replace(random_rows(rng, n, "masses"), dense=rng.normal(0, 0.1, (n, 7)).astype(np.float32)) for n in (size, 90)
    )
    found = join.nearest(left, right if two_sided else None, k=4)
    assert_same(triples(found), best(scores_of(left, right if two_sided else left), 4, None, not two_sided))


@pytest.mark.slow
@pytest.mark.parametrize("uses_blas", [True, dense_products.USES_BLAS])
@pytest.mark.parametrize("width", [1, 48, 385])
def test_dense_rows_of_any_length_over_several_tiles(uses_blas, width, monkeypatch):
    monkeypatch.setattr(dense_products, "USES_BLAS", uses_blas)
    rng = np.random.default_rng(width)
    left, right = (rng.normal(size=(n, width)) * 10 ** rng.uniform(-2, 1, (n, 1)) for n in (131, 2003))
    found, products = likewise.top_k(left, right, k=3).toarray(), np.round(left @ right.T, 9)
    assert found == pytest.approx(products * (products >= np.sort(products)[:, -3, None]), abs=2e-9)


@pytest.mark.slow
@pytest.mark.parametrize("plan", ["byte lanes", "float32 lanes"])
@given(
    seed=st.integers(0, 2**32), kind=st.sampled_from(["plain", "masses", "lengths"]), share=st.sampled_from([0, 0.3])
)
def test_the_lanes_bounds_hold_for_every_pair(plan, seed, kind, share):
    rows = random_rows(np.random.default_rng(seed), 200, kind)
    search = join.search_of(rows, rows.take(slice(None)), None, None)
    scores, lowest = (
        (rows.sparse @ rows.sparse.T).toarray() / np.maximum.outer(rows.mass, rows.mass),
        np.full(200, -1, "f"),
    )
    with pytest.MonkeyPatch.context() as patch:
        force(plan, patch)
        patch.setattr(column_classes, "_LIGHT_SHARE", share)
        patch.setattr(column_classes, "COMMON", 20)
        for found in lanes.Lanes(search, 1).candidates(0, 128, lowest, lowest):
            true = scores[found.rows, found.others]
            assert (found.low <= true * 1.0001 + 1e-9).all() and (true <= found.high * 1.0001 + 1e-9).all()


@pytest.mark.slow
@given(
    seed=st.integers(0, 2**32), kind=st.sampled_from(["plain", "ties", "masses"]), under=st.sampled_from([0, 0.3, 1])
)
@pytest.mark.parametrize("plan", PLANS[1:5])
def test_no_common_floor_changes_a_result(plan, seed, kind, under):
    rows = random_rows(np.random.default_rng(seed), 200, kind)
    with pytest.MonkeyPatch.context() as patch:
        force(plan, patch)
        patch.setattr(column_classes, "_BLOCK_ENTRIES", 100)
        patch.setattr(join, "_FLOOR_FROM", 1)
        patch.setattr(join, "_UNDER_FLOOR", under)
        assert_same(triples(join.nearest(rows, k=6)), best(scores_of(rows, rows), 6, None, True))


@pytest.mark.slow
@given(
    seed=st.integers(0, 2**32),
    kind=st.sampled_from(["plain", "signed", "ties", "masses"]),
    k=st.sampled_from([1, 5, 1000, None]),
    min_score=st.sampled_from([None, 0.5]),
)
def test_the_plain_search_equals_the_kernels(seed, kind, k, min_score):
    rows = random_rows(np.random.default_rng(seed), 150, kind)
    search = join.search_of(rows, None, min_score, lambda a, b: (a + b) % 3 > 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plain, "_CELLS_AT_ONCE", 20_000)
        found, pairs = plain.plain_hits(search, k), plain.plain_hits(search, None, each_pair_once=True)
    assert list(triples(found)) == list(triples(join.k_best(search, k, 1)))
    assert list(triples(pairs)) == list(
        triples(Hits.joined([*join.pairs_above(rows, min_score=min_score, rule=search.rule)]))
    )


@pytest.mark.parametrize("heap_cells", [0, 1 << 20])
def test_ties_that_overflow_the_waiting_room(heap_cells, monkeypatch):
    monkeypatch.setattr(selection, "_MIN_CAPACITY", 100)
    monkeypatch.setattr(selection, "_PAIRS_PER_THREAD", 10)
    monkeypatch.setattr(selection, "_HEAP_CELLS", heap_cells)
    rows = random_rows(np.random.default_rng(2), 5, "ties").take(np.arange(400) % 5)
    assert_same(triples(join.nearest(rows, k=3, threads=3)), best(scores_of(rows, rows), 3, None, True))


@pytest.mark.slow
@pytest.mark.parametrize("plan", ["byte lanes", "accumulator"])
def test_many_threads_share_the_heaps(plan, monkeypatch):
    force(plan, monkeypatch)
    rows = random_rows(np.random.default_rng(3), 3000, "masses")
    expected = join.nearest(rows, k=5, threads=1)
    for _ in range(5):
        assert all(map(np.array_equal, join.nearest(rows, k=5, threads=12), expected))


def test_the_accumulator_takes_full_tiles_and_resumes_after_a_full_batch(monkeypatch):
    force("accumulator", monkeypatch)
    rng = np.random.default_rng(4)
    left, right = random_rows(rng, 9, "masses"), random_rows(rng, 600, "masses").take(np.arange(45_000) % 600)
    for k in (None, 100):
        assert_same(triples(join.nearest(left, right, k=k)), best(scores_of(left, right), k))


@pytest.mark.parametrize("seed", range(5))
def test_runs_of_rows_are_rescored_in_parallel(seed, monkeypatch):
    monkeypatch.setattr(selection, "_PAIRS_PER_THREAD", 10)
    rows = random_rows(np.random.default_rng(seed), 3 + 30 * seed, "ties")
    assert_same(triples(join.nearest(rows, k=4, threads=7)), best(scores_of(rows, rows), 4, None, True))


@pytest.mark.parametrize("plan", PLANS)
def test_a_rule_applies_before_the_top_k(plan, monkeypatch):
    force(plan, monkeypatch)
    rows = random_rows(np.random.default_rng(3), 200, "plain")
    found = join.nearest(rows, k=3, rule=lambda a, b: (a + b) % 3 == 0)
    allowed = np.add.outer(np.arange(200), np.arange(200)) % 3 == 0
    assert_same(triples(found), best(scores_of(rows, rows) * allowed, 3, None, True))


@pytest.mark.parametrize("plan", PLANS)
def test_both_ways_at_once(plan, monkeypatch):
    force(plan, monkeypatch)
    left, right = (random_rows(np.random.default_rng(size), size, "masses") for size in (70, 131))
    options = {"k": 3, "min_score": 0.2, "rule": None, "threads": 2}
    there, back = join.nearest_both_ways(left, right, np.zeros(201), **options)
    assert_same(triples(there), best(scores_of(left, right), 3, 0.2))
    assert_same(triples(back), best(scores_of(right, left), 3, 0.2))
    minimums = there.scores_at(2, 70), back.scores_at(2, 131)
    above = join.nearest_both_ways(left, right, np.concatenate(minimums), **options)
    for whole, found, minimum in zip((there, back), above, minimums, strict=True):
        assert_same(*(triples(hits.where(hits.scores >= minimum[hits.rows])) for hits in (found, whole)))


def test_light_columns_are_bounded_without_loss(monkeypatch):
    force("byte lanes", monkeypatch)
    monkeypatch.setattr(column_classes, "_LIGHT_SHARE", 0.3)
    rows = random_rows(np.random.default_rng(6), 300, "masses")
    assert_same(triples(join.nearest(rows, k=5)), best(scores_of(rows, rows), 5, None, True))


def test_one_pair_has_one_score_by_every_route():
    rows = random_rows(np.random.default_rng(4), 80, "masses")
    matrix = all_scores(rows, rows)
    assert (matrix == matrix.T).all()
    assert (score_pairs(rows, rows, *np.divmod(np.arange(6400), 80)) == matrix.ravel()).all()
    assert all((all_scores(rows.take(np.array([row])), rows)[0] == matrix[row]).all() for row in range(80))


@pytest.mark.parametrize(
    "form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, dense, lambda m: dense(m).astype(np.float32)]
)
def test_top_k_takes_any_matrix_and_returns_canonical_csr(form):
    matrix = form(3 * zipf_rows(np.random.default_rng(5), 90, signed=True))
    result = likewise.top_k(matrix, k=4)
    assert isinstance(result, sparse.csr_array) and result.has_canonical_format
    found = result.tocoo()
    expected = sorted(best(np.round(dense(matrix) @ dense(matrix).T, 9), 4, None, True))
    assert_same(zip(found.row, found.col, found.data, strict=True), expected)


def test_top_k_leaves_an_untidy_matrix_as_it_was():
    matrix = sparse.csr_array(([1.0, 2.0, 3.0, 1.0], [1, 0, 1, 1], [0, 3, 4]), shape=(2, 2))
    assert likewise.top_k(matrix).toarray().tolist() == [[0, 4], [4, 0]]
    assert matrix.indices.tolist() == [1, 0, 1, 1]


def test_top_k_prefers_the_near_vector_to_the_opposite_one():
    assert likewise.top_k([[1, 0]], [[-1, 0], [0.6, 0.8]], k=1).toarray().tolist() == [[0, 0.6]]


def test_top_k_keeps_tiny_products_and_hashed_columns():
    matrix = sparse.csr_array(([1e-7, 2e-7], [2**40 - 1] * 2, [0, 1, 2]), shape=(2, 2**40))
    assert likewise.top_k(matrix).data == pytest.approx([2e-14, 2e-14], rel=1e-8, abs=0)


def test_a_huge_k_takes_memory_only_for_real_hits():
    import tracemalloc

    size = 50_000
    matrix = sparse.csr_array((np.ones(size), np.arange(size) // 2, np.arange(size + 1)))
    likewise.top_k(matrix[:5000], min_score=0.5)  # compiling takes memory too
    tracemalloc.start()
    result = likewise.top_k(matrix, k=size - 1, min_score=0.5, threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.nnz == size and peak < 100e6


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ([[[1, 2], [3, np.nan]]], {}, "NaN in row 1, column 1"),
        ([np.eye(2), sparse.csr_array([[0, 1], [np.inf, 0]])], {}, "Y has an infinity in row 1, column 0"),
        ([np.eye(2), np.eye(3)], {}, "2 columns"),
        ([np.ones(3)], {}, "rows and columns"),
        ([[["a"]]], {}, "real numbers"),
        ([np.eye(2) * 1e30], {}, "Scale it"),
        ([sparse.csr_array(([1.0], [7], [0, 1]), shape=(1, 2))], {}, "not a valid sparse matrix"),
        ([np.eye(2)], {"k": 0}, "`k` must"),
        ([np.eye(2)], {"threads": 0}, "`threads` must"),
        ([np.eye(2)], {"min_score": np.nan}, "`min_score` must"),
    ],
)
def test_top_k_names_what_is_wrong(arguments, options, words):
    with pytest.raises(likewise.LikewiseError, match=words):
        likewise.top_k(*arguments, **options)


def test_cosine():
    assert likewise.cosine([1, 1, 1, 1, 1, 0], [1, 1, 1, 1, 0, 1]) == 0.8
    assert likewise.cosine([1e200, 0], sparse.csr_array([[-3, 0]])) == -1
    with pytest.raises(likewise.LikewiseError, match="all zero"):
        likewise.cosine([0, 0], [1, 0])


@pytest.mark.slow
@given(seed=st.integers(0, 2**32), kind=st.sampled_from(["plain", "signed", "masses"]))
def test_a_query_scores_the_same_by_column(seed, kind):
    rows = random_rows(np.random.default_rng(seed), 40, kind)
    expected = all_scores(rows, rows)
    np.testing.assert_allclose(expected, scores_of(rows, rows), atol=1.1e-9)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("likewise.corpus.query_scorer.MANY_ENTRIES", 0)
        queries = QueryScorer(rows)
        queries.prepare()
        products = np.vstack([queries.products(rows.take(np.array([at]))) for at in range(40)])
        assert (rows.finish(products, rows.mass[:, None], rows.mass) == expected).all()


@pytest.mark.parametrize("k", [1, 128, 129, 200])
def test_short_and_long_heaps_keep_the_best(k):
    rows = random_rows(np.random.default_rng(k), 500, "masses")
    found, expected = join.nearest(rows, k=k), plain.plain_hits(join.search_of(rows, None, None, None), k)
    assert all(map(np.array_equal, found, expected))


@pytest.mark.parametrize("at_once", [100, 10_000])
def test_pair_scores_are_the_same_with_or_without_the_kernel(at_once, monkeypatch):
    monkeypatch.setattr(plain, "_PAIRS_AT_ONCE", at_once)
    rng = np.random.default_rng(0)
    rows, pairs = random_rows(rng, 80, "masses"), rng.integers(80, size=(2, 500))
    assert plain.pair_scores(rows, *pairs, 2) == pytest.approx(all_scores(rows, rows)[tuple(pairs)], abs=1e-9)
