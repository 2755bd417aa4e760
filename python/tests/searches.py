"""Seeded runs, judgements and matrices."""

import numpy as np
from scipy import sparse


def collection(seed, queries):
    """Return judgements, and two equally good runs that retrieve different documents and have ties."""
    rng = np.random.default_rng(seed)
    qrels, runs = {}, [{}, {}]
    for query in (f"q{i}" for i in range(queries)):
        grades = rng.choice(4, 60, p=[0.7, 0.15, 0.1, 0.05])
        grades[0] = 1
        qrels[query] = {f"d{doc}": int(grades[doc]) for doc in range(45)}
        for run in runs:
            docs = rng.permutation(60)[: rng.integers(3, 40)]
            run[query] = {f"d{doc}": round(float(grades[doc] + rng.normal()), 1) for doc in docs}
    return qrels, *runs


def interactions(seed, users, items):
    """Return scores, and sparse matrices of the items held out and of those seen."""
    rng = np.random.default_rng(seed)
    draw = rng.random((users, items))
    held = draw < 0.03
    held[np.arange(users), draw.argmin(axis=1)] = True
    scores = (rng.normal(size=held.shape) + 1.5 * held).astype(np.float32)
    return scores, sparse.csr_matrix(held * 1.0), sparse.csr_matrix((draw > 0.9) * 1.0)
