"""The ten nearest of every catalogue part, beside sparse_dot_topn on the same vectors and threads.

python -m benchmarks.neighbours DATA
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from graphkb.similarity.neighbours import nearest
from graphkb.similarity.segment import Segment

TOP = 10


def vectors_of(items):
    segment = Segment.of(items.iter_rows(named=True), "default")
    return segment.vectors(segment.fit_weights())


def exact_scores(vectors, threads, top=TOP):
    """Each row's best scores against other rows. The peer returns the row itself too."""
    matrix = sparse.csr_matrix(vectors)
    transposed = matrix.T.tocsr()
    start = time.perf_counter()
    found = sp_matmul_topn(matrix, transposed, top_n=top + 1, sort=True, n_threads=threads)
    seconds = time.perf_counter() - start
    scores = np.zeros((matrix.shape[0], top + 1), np.float32)
    scores[np.arange(top + 1) < np.diff(found.indptr)[:, None]] = found.data
    # The first score is the row's own, or an equal one.
    return scores[:, 1:], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", type=int, help="use a random sample of this many")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    items = pl.read_parquet(arguments.data / "catalogue" / "items.parquet")
    if arguments.parts:
        items = items.sample(arguments.parts, seed=0)
    vectors = vectors_of(items)

    nearest(vectors[:100], TOP)
    start = time.perf_counter()
    _, scores = nearest(vectors, TOP, threads=arguments.threads)
    seconds = time.perf_counter() - start
    exact, peer_seconds = exact_scores(vectors, arguments.threads)
    # A neighbour counts if it scores as high as the true tenth, so ties count.
    recall = ((scores >= exact[:, -1:] - 1e-5) & (scores > 0)).sum() / (exact > 0).sum()
    print(f"{vectors.shape[0]:,} parts, {arguments.threads} threads")
    print(f"sparse_dot_topn {peer_seconds:.1f} s, graphkb {seconds:.1f} s")
    print(f"{peer_seconds / seconds:.1f} times as fast, at recall {recall:.4f}")


if __name__ == "__main__":
    main()
