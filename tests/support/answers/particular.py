"""Right answers that need their arguments in one type, or that search. The rest are in vectors."""

import numpy as np

from helpers import sigmoid


def true_negative(sensitivity, specificity, prior):
    return 1 / (1 + np.exp(np.log1p(-sensitivity) + np.log(prior / specificity) - np.log1p(-prior)))


def detection_error_loss(t_hat, t):
    return (t_hat ^ t).mean()


def cost_loss(t_hat, t, false_alarm=10, miss=3):
    return np.array([[0, false_alarm], [miss, 0]])[t, t_hat].mean()


def mse_loss(t_hat, t):
    errors = t_hat.copy()
    errors -= t
    return errors.dot(errors) / t.size


def dummies(codes, levels):
    return np.eye(max(*codes, *levels) + 1)[codes][:, levels]


def logistic_mse(A, y, weights):
    p = sigmoid(A @ weights)
    return np.mean(np.choose(y, [p, 1 - p]) ** 2)


def standardise(X, reference):
    scaled, deviation = X.copy(), reference.std(0, ddof=1)
    scaled -= reference.mean(0)
    scaled[:, deviation > 0] /= deviation[deviation > 0]
    return scaled


def error_rate(z, z_hat):
    return np.bincount(z ^ z_hat, minlength=2)[1] / len(z)


def precision_recall(t_hat, t):
    hits = (t_hat & t).sum()
    return hits / max(t_hat.sum(), 1), hits / max(t.sum(), 1)


def poly_features(x, degree):
    return np.cumprod(np.repeat(x.reshape(-1, 1), degree, axis=1), axis=1)


def fit_ridge(A, y, lam):
    penalty = np.eye(A.shape[1])
    penalty[0, 0] = 0
    return np.linalg.pinv(A.T @ A + lam * penalty) @ A.T @ y


def posterior(sensitivity, specificity, prior, positives=1):
    odds = np.log(prior / (1 - prior)) + positives * (np.log(sensitivity) - np.log(1 - specificity))
    return 1 / (1 + np.exp(-odds))


def bernoulli_likelihood(theta, document):
    return np.array([1 - theta, theta])[np.minimum(document, 1), range(len(theta))].prod()


def multinomial_theta(counts, smoothing=0):
    bag = np.bincount(np.repeat(range(counts.shape[1]), counts.sum(0)), minlength=counts.shape[1])
    return (bag + smoothing) / (bag + smoothing).sum()


def multinomial_likelihood(theta, document):
    from math import factorial, prod

    return factorial(sum(document)) / prod(map(factorial, document)) * np.prod(theta**document)
