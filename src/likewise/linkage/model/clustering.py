"""Gather the rows that are one thing, so that a single wrong pair does not chain two groups."""

from collections import defaultdict

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from likewise.arrays import Array
from likewise.linkage.model.evidence import Pairs


def components(pairs: Pairs, size: int) -> Array:
    """A number for each row, the same for rows that a chain of pairs connects."""
    graph = sparse.coo_array((np.ones(len(pairs.rows), bool), tuple(pairs)), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1])


def grouped(pairs: Pairs, chances: Array, least: float, size: int) -> Array:
    """A number for each row's group, by average linkage over the given pairs.

    From the likeliest pair on, two groups merge if the mean of the pairs between them passes `least`.
    A chance of inf forces a merge, and one of -inf forbids it.
    """
    numbers = components(pairs.where(chances > least), size)
    inside = numbers[pairs.rows] == numbers[pairs.others]
    disputed = np.isin(numbers, numbers[pairs.rows[inside & (chances <= least)]])
    chosen = np.flatnonzero(inside & disputed[pairs.rows])
    chosen = chosen[np.argsort(-chances[chosen], kind="stable")]
    edges = list(zip(pairs.rows[chosen].tolist(), pairs.others[chosen].tolist(), chances[chosen].tolist(), strict=True))
    links: dict[int, dict[int, list[float]]] = defaultdict(dict)  # between two groups: the sum and count of their pairs
    for row, other, chance in edges:
        links[row][other] = links[other][row] = [min(chance, 1), 1]
    parents = {row: row for row in np.flatnonzero(disputed).tolist()}

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = row = parents[parents[row]]
        return row

    for row, other, chance in edges:
        small, large = sorted((root(row), root(other)), key=lambda group: len(links[group]))
        if (
            small == large
            or chance <= least
            or (chance <= 1 and links[small][large][0] <= least * links[small][large][1])
        ):
            continue
        parents[small] = large
        for group, (total, count) in links.pop(small).items():
            del links[group][small]
            if group != large:
                link = links[group][large] = links[large].setdefault(group, [0, 0])
                link[:] = link[0] + total, link[1] + count
    numbers[disputed] = [size + root(row) for row in parents]
    return numbers
