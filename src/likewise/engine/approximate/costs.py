"""About how many processor cycles each way to search takes, without the final rescoring that all share.

The figures are fixed, not timed, so that one input always gives one result.
"""

from likewise.engine.approximate.cells import ITERATIONS, SKETCHED_COLUMNS, TRAINING_ROWS, cell_count
from likewise.engine.approximate.following import budgets
from likewise.engine.exact.candidates import PairSearch
from likewise.engine.exact.dense import DENSE_CYCLES
from likewise.engine.exact.join import can_prune, unpruned_cycles
from likewise.engine.exact.lanes import lanes_cost
from likewise.engine.exact.postings import cheapest_cut

_BLAS_PRODUCT = 0.07  # for each dense column of a pair


class Costs:
    """The costs for one search. `exact` leaves out pruning."""

    def __init__(self, search: PairSearch, k: int) -> None:
        self._search, self._k, self._width = search, k, search.left.dense.shape[1]
        self._lanes = lanes_cost(search) * (1 + search.self_join)
        self._lanes += len(search.left) * len(search.right) * self._width * DENSE_CYCLES
        self.exact = unpruned_cycles(search)

    def pruned(self) -> float:
        """An exact search, pruned if the minimum score allows."""
        if self._width or not can_prune(self._search):
            return float(self.exact)
        return float(min(self.exact, cheapest_cut(self._search)[0]))

    def postings(self, effort: float, rare_only: bool = False) -> float:
        """Building the heavy postings, and searching them."""
        search, (followed, screened) = self._search, budgets(self._k, effort, rare_only)
        each = 60 + 1.2 * search.right.sparse.nnz / len(search.right) + 3 * self._width
        return float(50 * search.right.sparse.nnz + len(search.left) * (11 * followed + each * screened))

    def cells(self, probes: int, share: float) -> float:
        """Finding the cells, and having each left row probe some, which hold this share of the right rows."""
        search, count = self._search, cell_count(self._search)
        sketch = self._width + SKETCHED_COLUMNS * bool(search.right.sparse.nnz)
        ranked = len(search.left) + len(search.right) * (not search.self_join) + count * TRAINING_ROWS * ITERATIONS
        visit = len(search.left) * (1000 + 2 * self._width) + 50 * search.left.sparse.nnz
        candidates = len(search.left) * self._k * 1500  # more than in an exact search, as thresholds start lower
        ranking = ranked * (count * (sketch * _BLAS_PRODUCT + 10) + 10 * sketch)
        return float(ranking + count * 5e6 + candidates + probes * visit + 1.25 * share * self._lanes)
