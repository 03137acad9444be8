"""`top_k` on the GPU, beside all cores of the same machine, and beside PyTorch's product and top k if it is installed.

The case `save` writes the reviews' sentences as sentences.npz. That file can take the data folder's place, on a
machine that has only NumPy, SciPy, numba and CuPy.
"""

from functools import cache
from importlib.util import find_spec

import numpy as np
from common import report, review_sentences, run_cases, seconds
from scipy import sparse

import likewise
from likewise.arrays import unit_rows, with_values
from likewise.engine.gpu.choice import card
from likewise.parallel import thread_count

K, PEER_ROWS = 10, 2048


@cache
def sentence_counts(data):
    if data.is_file():
        return sparse.load_npz(data)
    return (
        likewise.Vectorizer(tf="count", idf="none", norm=None).fit_transform(review_sentences(data)).astype(np.uint16)
    )


def made_up_reviews(data, size):
    """Ten sentences each, with likewise's default weights."""
    sentences = sentence_counts(data)
    drawn = np.random.default_rng(0).integers(sentences.shape[0], size=10 * size)
    chosen = (np.ones(len(drawn), np.uint16), drawn, np.arange(0, len(drawn) + 1, 10))
    counts = (sparse.csr_array(chosen, shape=(size, sentences.shape[0])) @ sentences).tocsc().tocsr()
    idf = np.log((size + 1) / np.maximum(np.bincount(counts.indices, minlength=counts.shape[1]), 1))
    return unit_rows(with_values(counts, (1 + np.log(counts.data, dtype=np.float64)) * idf[counts.indices]))


def pytorch_top_k(matrix):
    """In float32, so its scores are not exact. A sparse matrix goes through cuSPARSE, against dense runs of rows."""
    import torch

    if sparse.issparse(matrix):
        parts = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
        rows = torch.sparse_csr_tensor(*parts, size=matrix.shape).cuda().float()
    else:
        rows = torch.from_numpy(matrix).cuda()
    found = []
    for start in range(0, matrix.shape[0], PEER_ROWS):
        if sparse.issparse(matrix):
            some = matrix[start : start + PEER_ROWS]
            parts = map(torch.from_numpy, (some.indptr, some.indices, some.data))
            scores = (
                rows @ torch.sparse_csr_tensor(*parts, size=some.shape).cuda().float().to_dense().T.contiguous()
            ).T
        else:
            scores = rows[start : start + PEER_ROWS] @ rows.T
        found.append(scores.topk(K + 1).indices)
    return torch.cat(found).cpu()


def compare(label, matrix, with_peers=True):
    """Times include the checks of the input, the upload and the rescoring."""
    results = {}

    def timed(device, repeats):
        return seconds(lambda: results.update({device: likewise.top_k(matrix, k=K, device=device)}), repeats)

    for device in ("cuda", "cpu"):  # loads the kernels
        likewise.top_k(matrix[:20_000], k=K, device=device)
    ours = timed("cuda", 3)
    print(f"{label}, on {card()}: {ours:.3g} s", flush=True)
    if with_peers:
        report(label, ours, **{f"{thread_count(None)} cores": timed("cpu", 1)})
        if (results["cuda"] != results["cpu"]).nnz:
            raise SystemExit("The results of the two devices differ.")
        if find_spec("torch"):
            pytorch_top_k(matrix[:20_000])
            report(label, ours, PyTorch=seconds(lambda: pytorch_top_k(matrix), 1))


def reviews(data):
    compare("Top 10 of 250,000 made-up reviews", made_up_reviews(data, 250_000))


def dense(data):
    rows = np.random.default_rng(0).standard_normal((200_000, 384), np.float32)
    compare("Top 10 of 200,000 dense rows of 384", rows / np.linalg.norm(rows, axis=1, keepdims=True))


def million(data):
    compare("Top 10 of 1,000,000 made-up reviews", made_up_reviews(data, 1_000_000), with_peers=False)


def save(data):
    sparse.save_npz("sentences.npz", sentence_counts(data))


if __name__ == "__main__":
    run_cases(__doc__, reviews, dense, million, save)
