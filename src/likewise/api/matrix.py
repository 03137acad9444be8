from collections.abc import Iterator
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from likewise import options as o
from likewise.api.base import Items
from likewise.api.signatures import public
from likewise.similarity import matrix as job


@overload
def matrix(self: Items[Any], *, stream: Literal[False] = ...) -> NDArray[np.float64]: ...
@overload
def matrix(self: Items[Any], *, stream: Literal[True]) -> Iterator[NDArray[np.float64]]: ...
@public
def matrix(self: Items[Any], *, stream: o.Stream = False) -> Any:
    """Score every item with every item.

    >>> films.matrix().shape == (len(films), len(films))
    True

    Returns: A square NumPy array in source order. With `stream`, an iterator of blocks of its rows.
    Raises: `LikewiseError` if there are too many items for a full matrix.
    """
    corpus = self._backend.corpus
    return (piece for _, piece in job.matrix_pieces(corpus)) if stream else job.matrix(corpus)
