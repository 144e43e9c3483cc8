"""Seeded random inputs for the tests of `helpers`."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)
rngs = seeds.map(np.random.default_rng)


def make_regression(rng, row_count, column_count):
    """Return a design matrix, and targets that are linear in it with unit noise."""
    A = np.column_stack([np.ones(row_count), rng.normal(size=(row_count, column_count))])
    return A, A @ rng.normal(size=column_count + 1) + rng.normal(size=row_count)
