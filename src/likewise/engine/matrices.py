"""The engine on the caller's own matrices."""

from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from likewise.arrays import Array, Sparse, sparse_rows, starts_of
from likewise.combinations import check_combination
from likewise.engine.exact.candidates import search_of
from likewise.engine.gpu.choice import check_device
from likewise.engine.rows import Rows
from likewise.errors import LikewiseError
from likewise.keywords import checked, declared
from likewise.options import Approximate, Comparing, Cut, Device
from likewise.parallel import thread_count

Matrix: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Beyond these lengths the kernels' float32 products would overflow or vanish.
_SHORTEST, _LONGEST = 1e-12, 1e12


def top_k(
    X: Matrix,
    Y: Matrix | None = None,
    *,
    k: int | None = 10,
    min_score: float | None = None,
    threads: int | None = None,
    approximate: bool = False,
    recall: float | None = None,
    device: Device | None = None,
) -> Sparse:
    """Find each row of X's k largest positive dot products with the rows of Y.

    X and Y are SciPy sparse or NumPy matrices. Without Y, X meets itself and a row's product with itself is
    left out. `k=None` lifts the cap, and `min_score` is inclusive. Products are worked out in float64 and
    rounded to nine decimals (more where all are under 0.1); ties go to the earlier row of Y.

    With `approximate`, the search stops at a measured `recall` (0.95) of the true results. Scores stay exact.
    `threads` defaults to one for each core. `device` is "cpu" or "cuda"; by default a large search takes the GPU, if
    the extra `gpu` is installed.

    Returns: A canonical CSR array, with a row for each row of X and a column for each row of Y.
    Raises: `LikewiseError` if X or Y is not a matrix of finite numbers, or if their numbers of columns differ.
    """
    from likewise.engine.approximate.search import approximately_best
    from likewise.engine.exact.join import k_best

    given = {"k": k, "min_score": min_score, "threads": threads, "approximate": approximate, "recall": recall}
    threads = thread_count(checked(given | {"device": device}, declared(Cut, Comparing, Approximate)).get("threads"))
    check_combination("top_k", given | {"device": device}, dict.fromkeys([*given, "device"]))
    check_device(device)
    matrices = [checked_matrix(X, "X")] if Y is None else [checked_matrix(X, "X"), checked_matrix(Y, "Y")]
    if matrices[0].shape[1] != matrices[-1].shape[1]:
        raise LikewiseError(f"X has {matrices[0].shape[1]} columns and Y has {matrices[-1].shape[1]}; they must agree.")
    sides = _as_rows(matrices, device, threads)
    search, goal = (
        search_of(sides[0], None if Y is None else sides[1], min_score, None),
        recall_goal(approximate, recall),
    )
    hits = approximately_best(search, k, goal, threads) if goal else k_best(search, k, threads)
    starts = starts_of(np.bincount(hits.rows, minlength=len(sides[0])))
    result = sparse_rows(hits.scores, hits.others, starts, len(sides[-1]))
    result.sort_indices()
    return result


def recall_goal(approximate: bool, recall: float | None) -> float | None:
    """The recall to reach, or None for an exact search."""
    return (recall or 0.95) if approximate else None


def cosine(a: Matrix, b: Matrix) -> float:
    """Compute the cosine of the angle between the vectors `a` and `b`.

    Returns: A number from -1 to 1.
    Raises: `LikewiseError` if their lengths differ, or if one is all zero.
    """
    first, second = checked_vector(a, "a"), checked_vector(b, "b")
    if len(first) != len(second):
        raise LikewiseError(f"a has {len(first)} entries and b has {len(second)}; they must agree.")
    for name, vector in (("a", first), ("b", second)):
        if not vector.any():
            raise LikewiseError(f"The vector {name} is all zero, so it has no direction and no cosine.")
    first, second = first / np.abs(first).max(), second / np.abs(second).max()
    return round(float(first @ second / np.sqrt((first @ first) * (second @ second))), 9) + 0.0


def soft_cosine(x: Matrix, y: Matrix, S: Matrix) -> float:
    """xᵀSy / √(xᵀSx · yᵀSy) for two vectors and a dense or sparse term matrix.

    `x` and `y` are vectors of term weights, and `S` says how alike each two terms are.

    Returns: The number, which is not clipped: one beyond ±1 shows that S is not positive semi-definite.
    Raises: `LikewiseError` if the sizes do not agree, or if xᵀSx or yᵀSy is not above 0.
    """
    first, second, terms = checked_vector(x, "x"), checked_vector(y, "y"), checked_matrix(getattr(S, "matrix", S), "S")
    if terms.shape != (len(first), len(second)) or len(first) != len(second):
        raise LikewiseError(f"x has {len(first)} entries, y has {len(second)} and S is {terms.shape}; they must agree.")
    first, second = (vector / (np.abs(vector).max(initial=0) or 1) for vector in (first, second))
    squares = {"x": first @ (terms @ first), "y": second @ (terms @ second)}
    for name, square in squares.items():
        if square <= 0:
            raise LikewiseError(f"{name}ᵀS{name} is {square:g}: {name} is all zero, or S is not positive definite.")
    return round(float(first @ (terms @ second) / np.sqrt(squares["x"]) / np.sqrt(squares["y"])), 9) + 0.0


def checked_vector(vector: Any, name: str) -> Array:
    """A list, an array, or a matrix of one row, as float64."""
    array = _numbers(vector.toarray() if sparse.issparse(vector) else vector, name)
    if array.ndim != 1 and not (array.ndim == 2 and 1 in array.shape):
        raise LikewiseError(f"{name} must be one vector, but has the shape {array.shape}.")
    return np.asarray(checked_matrix(array.reshape(1, -1), name)[0], np.float64)


def _numbers(values: Any, name: str) -> Array:
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cUS":
            raise TypeError
        return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise LikewiseError(f"{name} must hold real numbers. For texts, use likewise.compare or Collection.") from None


def checked_matrix(matrix: Any, name: str) -> Any:
    """A canonical float64 CSR array or a C-ordered float array, all finite. The caller's matrix is not changed."""
    if not sparse.issparse(matrix):
        matrix = _numbers(matrix, name)
    if matrix.ndim != 2:
        raise LikewiseError(f"{name} must have rows and columns, but has the shape {matrix.shape}.")
    if sparse.issparse(matrix):
        matrix = _canonical(matrix, name)
    values = matrix.data if sparse.issparse(matrix) else matrix.ravel()
    if not np.isfinite(values).all():
        at = int(np.argmin(np.isfinite(values)))
        if sparse.issparse(matrix):
            row, column = np.searchsorted(matrix.indptr, at, "right") - 1, matrix.indices[at]
        else:
            row, column = divmod(at, matrix.shape[1])
        fault = "NaN" if np.isnan(values[at]) else "an infinity"
        raise LikewiseError(f"{name} has {fault} in row {row}, column {column}. Replace it or drop the row.")
    return matrix if sparse.issparse(matrix) else np.ascontiguousarray(matrix)


def _canonical(matrix: Any, name: str) -> Sparse:
    try:
        if matrix.format in ("csr", "csc"):  # SciPy's own conversions trust the indices too
            matrix = type(matrix)((matrix.data, matrix.indices, matrix.indptr), shape=matrix.shape)
            matrix.check_format(full_check=True)
        rows = matrix.tocsr()
    except ValueError as error:
        raise LikewiseError(f"{name} is not a valid sparse matrix: {error}.") from None
    values = _numbers(rows.data, name).astype(np.float64, copy=False)
    rows = sparse_rows(values, rows.indices, rows.indptr, rows.shape[1])
    if not rows.has_canonical_format:
        rows = rows.tocsc().tocsr()  # two counting sorts are quicker than sorting each row
        rows.sum_duplicates()
    return rows


def _as_rows(matrices: list[Any], device: str | None, threads: int) -> list[Rows]:
    if any(sparse.issparse(matrix) for matrix in matrices):
        used = _without_unused_columns([sparse.csr_array(matrix, dtype=float) for matrix in matrices])
        sides = [Rows.of(matrix) for matrix in used]
    else:
        sides = [Rows(sparse.csr_array((len(matrix), 0)), matrix, np.ones(len(matrix))) for matrix in matrices]
    sides = [replace(side, ceiling=np.inf, device=device, threads=threads) for side in sides]
    with np.errstate(over="ignore"):
        longest = [float(side.lengths.max(initial=0)) for side in sides]
    for name, length in zip("XY", longest, strict=False):
        if length and not _SHORTEST <= length <= _LONGEST:
            raise LikewiseError(
                f"The longest row of {name} has length {length:.3g}. Scale it to between 1e-12 and 1e12."
            )
    more = int(-np.log10(longest[0] * longest[-1] or 1.0))
    return [replace(side, decimals=side.decimals + more) for side in sides] if more > 0 else sides


def _without_unused_columns(matrices: list[Sparse]) -> list[Sparse]:
    """The kernels keep arrays as long as a row, and hashed features can make that billions."""
    if matrices[0].shape[1] <= sum(matrix.nnz for matrix in matrices) + (1 << 16):
        return matrices
    used = np.unique(np.concatenate([matrix.indices for matrix in matrices]))
    return [sparse_rows(m.data, np.searchsorted(used, m.indices), m.indptr, len(used)) for m in matrices]
