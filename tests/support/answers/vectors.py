"""Right answers in one style: numpy throughout, with vectors returned as (n, 1) columns."""

import numpy as np

from helpers import least_squares, sigmoid
from helpers import logistic_loss as compute_loss  # notebook 2 gives a function of this name


def true_negative(sensitivity, specificity, prior):
    joint = np.array([specificity * (1 - prior), (1 - sensitivity) * prior])
    return joint[0] / joint.sum()


def split_train_test(X, t, ratio):
    n = int(np.floor(ratio * len(t) + 0.5))
    return X[-n:], t[-n:, None], X[:-n], t[:-n, None]


def detection_error_loss(t_hat, t):
    return np.mean(t_hat != t)


def cost_loss(t_hat, t, false_alarm=10, miss=3):
    prices = np.array([[0, false_alarm], [miss, 0]])
    return prices[t.astype(int), t_hat.astype(int)].mean()


def design_matrix(X, order=None):
    return np.insert(X[:, :order], 0, 1, axis=1)


def linear_combiner(A, theta):
    return A @ theta[:, None]


def mse_loss(t_hat, t):
    return np.square(t_hat - t).mean()


def mse_vs_order(X_train, t_train, X_test, t_test):
    A, B = np.insert(X_train, 0, 1, axis=1), np.insert(X_test, 0, 1, axis=1)
    fits = [B[:, :k] @ least_squares(A[:, :k], t_train) for k in range(1, A.shape[1] + 1)]
    return np.square(fits - t_test).mean(axis=1, keepdims=True)


def gradient_step(A, y, weights, rate, objective="mse"):
    p = sigmoid(A @ weights)
    slope = (p - y) * (2 * p * (1 - p) if objective == "mse" else 1)
    return (weights - rate * (slope @ A) / len(y))[:, None]


def standardise(X, reference):
    deviation = reference.std(axis=0, ddof=1)
    return (X - reference.mean(axis=0)) / np.where(deviation > 0, deviation, 1)


def descend(A, y, start, rate, steps, objective="mse"):
    path = [start]
    for _ in range(steps):
        path.append(np.ravel(gradient_step(A, y, path[-1], rate, objective)))
    scores = np.array(path) @ A.T
    errors = (
        (sigmoid(scores) - y) ** 2 if objective == "mse" else np.logaddexp(0, scores) - y * scores
    )
    return path[-1][:, None], errors.mean(axis=1)


def should_stop(losses, window=10, tolerance=0.01):
    return (
        losses.size > window and np.abs(losses[-window - 1] - losses[-1]) <= tolerance * losses[0]
    )


def best_start(train_mse, test_mse):
    index = train_mse.argmin()
    return np.array([index, test_mse[index]])


def row_by_row_pass(A, y, weights, rate, objective="mse"):
    weights = weights.copy()
    for i in range(len(y)):
        p = sigmoid(A[i] @ weights)
        weights -= (
            rate * (p - y[i]) * (2 * (p - p * p) if objective == "mse" else 1) * A[i] / len(y)
        )
    return weights[:, None]


def normal_equations(A, y):
    return np.linalg.inv(A.T @ A) @ A.T @ y[:, None]


def rss(A, y, beta):
    residuals = y[:, None] - A @ beta[:, None]
    return residuals.T @ residuals


def classify(scores, threshold=0.5):
    return scores[:, None] >= threshold


def ridge_cost(A, y, theta, lam):
    m, errors, rest = len(y), A @ theta - y, np.r_[0, theta[1:]]
    cost = (np.sum(errors**2) + lam * np.sum(rest**2)) / (2 * m)
    return cost, (errors @ A + lam * rest)[:, None] / m


def fit_ridge(A, y, lam):
    extra = np.sqrt(lam) * np.diag(np.arange(A.shape[1]) > 0)
    return np.linalg.pinv(np.r_[A, extra], rtol=1e-13)[:, : len(y)] @ y[:, None]


def learning_curve(A, y, A_val, y_val, lam):
    errors = np.zeros((2, len(y)))
    for i in range(1, len(y) + 1):
        theta = np.ravel(fit_ridge(A[:i], y[:i], lam))
        errors[0, i - 1] = ridge_cost(A[:i], y[:i], theta, 0)[0]
        errors[1, i - 1] = ridge_cost(A_val, y_val, theta, 0)[0]
    return errors


def poly_features(x, degree):
    return np.power.outer(x, np.arange(1, degree + 1))


def validation_curve(A, y, A_val, y_val, lams):
    thetas = np.column_stack([fit_ridge(A, y, lam) for lam in lams])
    return [
        np.mean((B @ thetas - z[:, None]) ** 2, axis=0) / 2 for B, z in ((A, y), (A_val, y_val))
    ]


def precision_recall(t_hat, t):
    return (t_hat @ t) / np.maximum([t_hat.sum(), t.sum()], 1)


def posterior(sensitivity, specificity, prior, positives=1):
    joint = np.array([sensitivity, 1 - specificity]) ** positives * [prior, 1 - prior]
    return joint[0] / joint.sum()


def bernoulli_theta(counts, smoothing=0):
    return (np.count_nonzero(counts, axis=0)[:, None] + smoothing) / (len(counts) + 2 * smoothing)


def bernoulli_likelihood(theta, document):
    return theta[document > 0].prod() * (1 - theta[document == 0]).prod()


def multinomial_theta(counts, smoothing=0):
    return (counts.sum(axis=0) + smoothing) / (counts.sum() + smoothing * counts.shape[1])


def multinomial_likelihood(theta, document):
    factorial = np.cumprod(np.r_[1, 1 : document.sum() + 1])
    return factorial[-1] / factorial[document.astype(int)].prod() * np.prod(theta**document)


def logistic_mse(A, y, weights):
    return np.mean((sigmoid(A @ weights) - y) ** 2)


def dummies(codes, levels):
    return codes[:, None] == levels


def random_halves(n, rng):
    return np.array_split(rng.permutation(n), 2)


def descend_until(A, y, start, rate, tolerance, limit, objective="mse"):
    losses = np.array([compute_loss(A, y, start, objective)])
    while losses.size <= limit and not should_stop(losses, tolerance=tolerance):
        start = np.ravel(gradient_step(A, y, start, rate, objective))
        losses = np.append(losses, compute_loss(A, y, start, objective))
    return start[:, None], losses[:, None]


def try_starts(trainer, starts, A_test, y_test):
    ends = [(losses[-1], logistic_mse(A_test, y_test, w)) for w, losses in map(trainer, starts)]
    return np.transpose(ends)


def add_ones(X):
    return np.insert(X, 0, 1, axis=1)


def line_points(beta):
    point = np.linalg.pinv(beta[None, 1:]) @ [0.5 - beta[0]]
    return point, point + beta[:0:-1] * [1, -1]


def error_rate(z, z_hat):
    return 1 - np.mean(z == z_hat)


def answer_1a():
    return 59 / 1000


def answer_1b():
    return 19 / 118


def answer_1c():
    return 361 / 460


def answer_2c():
    return np.array([9 / 32, 9 / 64, 2 / 3])


def answer_2d():
    return np.array([2 / 9, 4 / 27, 3 / 5])


def answer_2e():
    return np.array([0.075549, 0.002052, 405 / 416])


def answer_2f():
    return np.array([0.07875, 0.004032, 625 / 657])
