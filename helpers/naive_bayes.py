"""Naive Bayes on word counts: one row per document, one column per word."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import gammaln, xlogy

from helpers._validation import (
    align_columns,
    check_array,
    check_matrix,
    check_nonnegative,
    check_vector,
    check_vector_pair,
    convert_to_floats,
    get_column_names,
    require_equal_lengths,
    require_integers,
    require_nonnegative,
)


def bernoulli_theta(counts: ArrayLike, smoothing: float = 0) -> np.ndarray:
    """Return for each word the probability that a document contains it: shape (words,).

    counts (documents, words) holds one class's documents. Smoothing adds that
    many pseudo-documents with the word, and as many without it.
    """
    occurs = _binarise(_check_counts(counts))
    return _estimate_bernoulli(occurs.sum(axis=0), occurs.shape[0], smoothing)


def multinomial_theta(counts: ArrayLike, smoothing: float = 0) -> np.ndarray:
    """Return each word's fraction of all the words counted: shape (words,).

    counts (documents, words) holds one class's documents. Smoothing adds that
    many pseudo-counts of every word.
    """
    return _estimate_multinomial(_check_counts(counts).sum(axis=0), smoothing)


def bernoulli_likelihood(theta: ArrayLike, document: ArrayLike) -> float:
    """Return the probability of the word counts in document (words,), given theta (words,)."""
    theta, document = _check_theta_and_document(theta, document)
    return float(np.prod(np.where(document > 0, theta, 1 - theta)))


def multinomial_likelihood(theta: ArrayLike, document: ArrayLike) -> float:
    """Return the probability of the word counts in document (words,), given theta (words,).

    It includes the multinomial coefficient: the number of orderings of the words.
    """
    theta, document = _check_theta_and_document(theta, document)
    require_integers("document", document)
    length = int(document.sum())
    if length <= 20:  # the coefficient is exact; in a long document it would overflow
        orderings = math.factorial(length) / math.prod(map(math.factorial, map(int, document)))
        return float(orderings * np.prod(theta**document))
    log_orderings = gammaln(length + 1) - gammaln(document + 1).sum()
    return float(np.exp(log_orderings + xlogy(document, theta).sum()))


def fit_bernoulli(
    counts: ArrayLike, labels: ArrayLike, smoothing: float = 1, prior: Any = None
) -> _NaiveBayes:
    """Fit the model of which words occur. `prior` defaults to the class frequencies."""
    return _fit_model(counts, labels, smoothing, prior, is_bernoulli=True)


def fit_multinomial(
    counts: ArrayLike, labels: ArrayLike, smoothing: float = 1, prior: Any = None
) -> _NaiveBayes:
    """Fit the model of how often words occur. `prior` defaults to the class frequencies."""
    return _fit_model(counts, labels, smoothing, prior, is_bernoulli=False)


@dataclass(frozen=True)
class _NaiveBayes:
    """A fitted model. `prior` and the rows of `theta` follow `classes`, the sorted labels."""

    classes: np.ndarray
    prior: np.ndarray
    theta: np.ndarray
    is_bernoulli: bool
    column_names: tuple[str, ...]

    def predict_proba(self, counts: ArrayLike) -> np.ndarray:
        """Return P(class | document), with a row for each document and a column for each class."""
        matrix = _check_counts(align_columns("counts", counts, self.column_names))
        require_equal_lengths("columns", {"counts": matrix.shape[1], "theta": self.theta.shape[1]})
        if self.is_bernoulli:
            scores = _compute_log_likelihoods(_binarise(matrix), self.theta, 1 - self.theta)
        else:
            scores = _compute_log_likelihoods(matrix, self.theta, np.ones_like(self.theta))
        with np.errstate(divide="ignore"):
            scores += np.log(self.prior)[:, np.newaxis]
        highest = scores.max(axis=0)
        if highest.min() == -np.inf:
            raise ValueError(
                f"row {highest.argmin()} of counts is impossible under every class; "
                "fit with smoothing above 0"
            )
        scores -= highest
        odds = np.exp(scores, out=scores)
        odds /= odds.sum(axis=0)
        return odds.T

    def predict(self, counts: ArrayLike) -> np.ndarray:
        """Return the most probable label of each document."""
        return self.classes[self.predict_proba(counts).argmax(axis=1)]


def _fit_model(
    counts: ArrayLike, labels: ArrayLike, smoothing: float, prior: Any, is_bernoulli: bool
) -> _NaiveBayes:
    column_names = tuple(name for name in get_column_names(counts) if isinstance(name, str))
    matrix = _check_counts(counts)
    classes, class_indices = _encode_labels(labels, matrix.shape[0])
    class_sizes = np.bincount(class_indices)
    membership = np.eye(len(classes)).take(class_indices, axis=0)  # (documents, classes)
    if is_bernoulli:
        totals = membership.T @ _binarise(matrix)
        theta = _estimate_bernoulli(totals, class_sizes[:, np.newaxis], smoothing)
    else:
        theta = _estimate_multinomial(membership.T @ matrix, smoothing)
    prior = class_sizes / class_sizes.sum() if prior is None else _check_prior(prior, classes)
    return _NaiveBayes(classes, prior, theta, is_bernoulli, column_names)


def _estimate_bernoulli(
    documents_with_word: np.ndarray, document_count: int | np.ndarray, smoothing: float
) -> np.ndarray:
    smoothing = check_nonnegative("smoothing", smoothing)
    return (documents_with_word + smoothing) / (document_count + 2 * smoothing)


def _estimate_multinomial(word_totals: np.ndarray, smoothing: float) -> np.ndarray:
    occurrences = word_totals + check_nonnegative("smoothing", smoothing)
    if not occurrences.any(axis=-1).all():
        raise ValueError("counts has a class with no words at all, so smoothing must be above 0")
    return occurrences / occurrences.sum(axis=-1, keepdims=True)


def _compute_log_likelihoods(
    counts: sparse.csr_array, present: np.ndarray, absent: np.ndarray
) -> np.ndarray:
    """Return log ∏ presentˣ · absent¹⁻ˣ over the counts x: shape (classes, documents)."""

    def sum_terms(if_present: np.ndarray, if_absent: np.ndarray) -> np.ndarray:
        sums = np.ascontiguousarray((counts @ (if_present - if_absent).T).T)
        sums += if_absent.sum(axis=1, keepdims=True)
        return sums

    # Zero factors are counted separately from the logarithms, so that 0·log 0 is 0.
    never, always = present == 0, absent == 0
    scores = sum_terms(np.log(present + never), np.log(absent + always))
    if never.any() or always.any():
        scores[sum_terms(never.astype(float), always.astype(float)) > 0] = -np.inf
    return scores


def _binarise(counts: sparse.csr_array) -> sparse.csr_array:
    """Return 1 where a count is positive, and 0 elsewhere."""
    if not sparse.issparse(counts):
        return np.sign(counts)
    if not counts.has_canonical_format:  # one count may be stored as several entries
        counts = counts.copy()
        counts.sum_duplicates()
    return sparse.csr_array((np.sign(counts.data), counts.indices, counts.indptr), counts.shape)


def _check_counts(counts: ArrayLike) -> sparse.csr_array:
    """Sparse counts stay sparse, and a vector is one document."""
    if not sparse.issparse(counts):
        array = convert_to_floats("counts", counts)
        matrix = check_matrix("counts", array[np.newaxis] if array.ndim == 1 else array)
        require_nonnegative("counts", matrix)
        return matrix
    matrix = sparse.csr_array(counts)
    if 0 in matrix.shape:
        raise ValueError("counts is empty")
    if matrix.nnz:
        matrix.data = check_array("counts", matrix.data)
        require_nonnegative("counts", matrix.data)
    return matrix if matrix.ndim == 2 else matrix.reshape(1, -1).tocsr()


def _check_theta_and_document(
    theta: ArrayLike, document: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    document = align_columns("document", document, get_column_names(theta))
    theta, document = check_vector_pair(theta=theta, document=document)
    require_nonnegative("theta", theta)
    require_nonnegative("document", document)
    if theta.max() > 1:
        raise ValueError(f"theta must be between 0 and 1, but holds {theta.max():g}")
    return theta, document


def _encode_labels(labels: ArrayLike, row_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct labels, and each row's index among them."""
    # As objects, because numpy would turn a NaN in a list of strings into "nan".
    labels = np.asarray(labels, dtype=object if isinstance(labels, list | tuple) else None)
    if labels.shape not in ((row_count,), (row_count, 1)):
        raise ValueError(
            f"counts and labels have unequal lengths: counts has {row_count} rows, "
            f"but labels has shape {labels.shape}"
        )
    class_indices, classes = pd.factorize(labels.ravel(), sort=True)
    if class_indices.min() < 0:
        raise ValueError("labels contains NaN (a missing value)")
    if len({isinstance(label, str) for label in classes}) > 1:
        raise ValueError("labels mixes text and numbers")
    return np.array(classes.tolist()), class_indices


def _check_prior(prior: Any, classes: np.ndarray) -> np.ndarray:
    """Match a dict or a labelled Series to the classes by label, and anything else by position."""
    if isinstance(prior, dict | pd.Series):
        by_label, expected = dict(prior.items()), classes.tolist()
        if set(by_label) == set(expected):
            prior = [by_label[label] for label in expected]
        elif isinstance(prior, dict) or list(by_label) != list(range(len(expected))):
            raise ValueError(f"prior has the labels {list(by_label)}, but should have {expected}")
    prior = check_vector("prior", prior)
    require_nonnegative("prior", prior)
    if len(prior) != len(classes) or not math.isclose(prior.sum(), 1):
        raise ValueError(f"prior must hold {len(classes)} probabilities that sum to 1")
    return prior
