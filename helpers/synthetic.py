"""The known distributions behind the two generated data sets."""

import numpy as np

# The mean and covariance of each class: red is label 0, blue is label 1.
RED_BLUE = (((-1, 2), ((0.8, 0), (0, 1))), ((1, -1), ((5, 1), (1, 3))))
CURVE_NOISE = 2.0  # the standard deviation of the noise around `true_curve`


def sample_red_blue(per_class: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return points (2·per_class, 2) and their labels, in random order."""
    # Cholesky's factor is unique, so every machine draws the same points. The SVD's is not.
    points = [
        rng.multivariate_normal(mean, covariance, per_class, method="cholesky")
        for mean, covariance in RED_BLUE
    ]
    order = rng.permutation(2 * per_class)
    return np.vstack(points)[order], np.repeat([0, 1], per_class)[order]


def true_curve(x: np.ndarray) -> np.ndarray:
    """Return the smooth curve that the bundled regression data follows, for x from −3 to 3."""
    return 10 + 2 * np.asarray(x) - 8 * np.cos(0.8 * np.asarray(x))


def sample_curve(rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return x (rows,), uniform from −3 to 3, and y: the true curve plus normal noise."""
    x = rng.uniform(-3, 3, rows)
    return x, true_curve(x) + rng.normal(0, CURVE_NOISE, rows)
