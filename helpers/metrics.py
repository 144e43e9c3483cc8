"""Losses and scores that compare predictions with targets."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from helpers._validation import (
    check_nonnegative,
    check_probability,
    check_vector_pair,
    require_binary,
)


def mse_loss(t_hat: ArrayLike, t: ArrayLike) -> float:
    """Return the mean squared difference between t_hat (N,) and t (N,)."""
    t_hat, t = check_vector_pair(t_hat=t_hat, t=t)
    return float(np.mean((t_hat - t) ** 2))


def detection_error_loss(t_hat: ArrayLike, t: ArrayLike) -> float:
    """Return the fraction of predictions t_hat (N,) that differ from labels t (N,)."""
    t_hat, t = _check_label_pair(t_hat=t_hat, t=t)
    return float(np.mean(t_hat != t))


def error_rate(z: ArrayLike, z_hat: ArrayLike) -> float:
    """Return the misclassification rate, for true labels z (m,) and predictions z_hat (m,)."""
    z, z_hat = _check_label_pair(z=z, z_hat=z_hat)
    return detection_error_loss(z_hat, z)


def confusion_counts(t_hat: ArrayLike, t: ArrayLike) -> tuple[int, int, int, int]:
    """Count the true positives, false positives, false negatives and true negatives."""
    t_hat, t = _check_label_pair(t_hat=t_hat, t=t)
    tp = np.sum((t_hat == 1) & (t == 1))
    fp = np.sum((t_hat == 1) & (t == 0))
    fn = np.sum((t_hat == 0) & (t == 1))
    tn = np.sum((t_hat == 0) & (t == 0))
    return int(tp), int(fp), int(fn), int(tn)


def cost_loss(t_hat: ArrayLike, t: ArrayLike, false_alarm: float = 10, miss: float = 3) -> float:
    """Return the mean cost per row of predictions t_hat (N,) for labels t (N,).

    Predicting 1 when t = 0 costs `false_alarm`, and 0 when t = 1 costs `miss`.
    """
    tp, fp, fn, tn = confusion_counts(t_hat, t)
    false_alarm = check_nonnegative("false_alarm", false_alarm)
    miss = check_nonnegative("miss", miss)
    return (false_alarm * fp + miss * fn) / (tp + fp + fn + tn)


def precision_recall(t_hat: ArrayLike, t: ArrayLike) -> tuple[float, float]:
    """Return the precision and recall of predictions t_hat (N,) for labels t (N,).

    Where either would be 0/0, it counts as 0.
    """
    tp, fp, fn, _ = confusion_counts(t_hat, t)
    if tp == 0:
        return 0.0, 0.0
    return tp / (tp + fp), tp / (tp + fn)


def f_score(precision: float, recall: float) -> float:
    """Return the harmonic mean of `precision` and `recall`, or 0 if both are 0."""
    precision = check_probability("precision", precision)
    recall = check_probability("recall", recall)
    if precision + recall == 0:
        return 0.0
    return 2 * precision * recall / (precision + recall)


def _check_label_pair(**arguments: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    pair = check_vector_pair(**arguments)
    for name, labels in zip(arguments, pair, strict=True):
        require_binary(name, labels)
    return pair
