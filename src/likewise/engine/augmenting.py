"""Solve a sparse assignment by shortest augmenting paths."""

import heapq

import numpy as np

from likewise.arrays import Array
from likewise.compiled import kernel

_ENTRIES_PER_CALL = 20_000_000  # so that Ctrl-C is prompt

Graph = tuple[Array, Array, Array]


def augment(graph: Graph, prices: Array, partners: Array) -> None:
    """Give each row and each column a partner, or bring its price down to 0.

    Rows and columns share one numbering. `graph` is (starts, columns, weights), with each pair from both sides and
    whole weights. `prices` and `partners`, which is -1 for none, are changed in place.
    """
    row = 0
    while row < len(partners):
        row = _augment(row, *graph, prices, partners)


@kernel
def _augment(first: int, starts: Array, columns: Array, weights: Array, prices: Array, partners: Array) -> int:
    """Invariant: no price is negative, and a pair's two prices add up to at least its weight; for partners, exactly.

    From each unpaired row, Dijkstra's search runs over the slack in those sums. It ends at the nearer of a column with
    no partner, and a row whose price would reach 0. Returns the first row that is still to do.
    """
    far = np.iinfo(np.int64).max
    distances, reached_from = np.full(len(partners), far), np.empty(len(partners), np.int64)
    reached = np.empty(len(partners), np.int64)
    work = 0
    for source in range(first, len(partners)):
        if work > _ENTRIES_PER_CALL:
            return source
        if partners[source] >= 0 or prices[source] == 0:
            continue
        length, last_row, last_column, count = far, source, -1, 0
        heap = [(0, source)]
        while heap and heap[0][0] < length:
            distance, row = heapq.heappop(heap)
            if row != source and distance > distances[partners[row]]:
                continue
            base = distance + prices[row]
            if base < length:
                length, last_row, last_column = base, row, -1
            work += starts[row + 1] - starts[row]
            for entry in range(starts[row], starts[row + 1]):
                column = columns[entry]
                through = base + prices[column] - weights[entry]
                if through >= length or through >= distances[column]:
                    continue
                if partners[column] < 0:
                    length, last_row, last_column = through, row, column
                    continue
                if distances[column] == far:
                    reached[count] = column
                    count += 1
                distances[column], reached_from[column] = through, row
                heapq.heappush(heap, (through, partners[column]))
        prices[source] -= length
        for column in reached[:count]:
            rise = max(length - distances[column], 0)
            prices[column] += rise
            prices[partners[column]] -= rise
            distances[column] = far
        while True:
            given_up, partners[last_row] = partners[last_row], last_column
            if last_column >= 0:
                partners[last_column] = last_row
            if last_row == source:
                break
            last_row, last_column = reached_from[given_up], given_up
    return len(partners)
