"""Checks for notebook 5. A mistake in an answer by hand is the same as in its function."""

import math
from functools import partial
from typing import Any

import helpers
import numpy as np
from coursework import Task
from numpy.random import Generator

from .shared import draw_probabilities

COUNTS = [[2, 0, 1], [3, 0, 0], [0, 0, 0], [1, 0, 4]]
CLASSES = [(COUNTS[:2],), (COUNTS[:1], 1.0), (COUNTS, 0), (COUNTS, 0.5)]
DOCUMENTS = [
    ([0.25, 0.75], [1, 0]),
    ([0.25, 0.75], [2, 1]),
    ([0.6, 0.0, 0.4], [1, 0, 3]),
    ([0.0, 1.0], [1, 1]),
]
SPAM = np.array([[0, 3, 0], [0, 3, 3], [3, 0, 0], [2, 3, 0]])
HAM = np.array([[4, 3, 0], [4, 0, 3], [3, 0, 0], [0, 0, 0]])
EMAILS = {"bernoulli": np.array([1, 4, 0]), "multinomial": np.array([1, 4, 2])}
SENSITIVITY, SPECIFICITY, PREVALENCE = TEST = 0.95, 0.95, 0.01
MODELS = [helpers.fit_bernoulli, helpers.fit_multinomial]
CALCULATORS = [
    helpers.posterior,
    helpers.true_negative,
    helpers.bernoulli_theta,
    helpers.bernoulli_likelihood,
    helpers.multinomial_theta,
    helpers.multinomial_likelihood,
    *MODELS,
]


def draw_class(rng: Generator, row_count: int, word_count: int) -> Any:
    return rng.integers(0, 4, (row_count, word_count)) + np.eye(
        row_count, word_count, dtype=int
    ), rng.integers(4)


def draw_document(rng: Generator, row_count: int, word_count: int) -> Any:
    weights = rng.integers(1, 9, word_count + 1)
    return weights / weights.sum(), rng.multinomial(row_count, weights / weights.sum())


def define_tasks(reference: Any) -> dict[str, Task]:
    tasks = define_function_tasks(reference)
    return tasks | {
        "answer_1a": define_positive_test_task(),
        "answer_1b": define_posterior_task(reference, tasks, 1),
        "answer_1c": define_posterior_task(reference, tasks, 2),
        "answer_2c": define_email_task(reference, tasks, "bernoulli", 0),
        "answer_2d": define_email_task(reference, tasks, "bernoulli", 1),
        "answer_2e": define_email_task(reference, tasks, "multinomial", 0),
        "answer_2f": define_email_task(reference, tasks, "multinomial", 1),
    }


def define_positive_test_task() -> Task:
    true_positive = SENSITIVITY * PREVALENCE
    return Task(
        library_functions=CALCULATORS,
        mistakes={
            "only the ill are counted, but some healthy people test positive too.": (
                lambda: true_positive
            ),
            "the healthy test positive with probability 1 − specificity, not specificity.": (
                lambda: true_positive + SPECIFICITY * (1 - PREVALENCE)
            ),
            "false alarms come only from the healthy, who are 99% of the people.": (
                lambda: true_positive + (1 - SPECIFICITY)
            ),
        },
    )


def define_posterior_task(reference: Any, tasks: dict[str, Task], positives: int) -> Task:
    mistakes: dict[str, Any] = {
        message: partial(function, *TEST, positives)
        for message, function in tasks["posterior"].mistakes.items()
    }
    mistakes |= {
        "the prior is left out, as if half of all people were ill.": (
            lambda: reference.posterior(SENSITIVITY, SPECIFICITY, 0.5, positives)
        ),
        "this is P(ill and this result). Divide it by the chance of the result.": (
            lambda: PREVALENCE * SENSITIVITY**positives
        ),
        "this is a percentage. Give a share of 1.": (
            lambda: 100 * reference.posterior(*TEST, positives)
        ),
    }
    return Task(library_functions=CALCULATORS, mistakes=mistakes)


def define_email_task(reference: Any, tasks: dict[str, Task], model: str, smoothing: int) -> Task:
    """The answer is the two likelihoods and P(spam), for that model's email."""

    def classify_email(
        estimate: Any = None,
        likelihood: Any = None,
        smoothing: int = smoothing,
        ham: Any = HAM,
    ) -> tuple[float, float, float]:
        estimate = estimate or getattr(reference, f"{model}_theta")
        likelihood = likelihood or getattr(reference, f"{model}_likelihood")
        if_spam = likelihood(estimate(SPAM, smoothing), EMAILS[model])
        if_ham = likelihood(estimate(ham, smoothing), EMAILS[model])
        return if_spam, if_ham, if_spam / (if_spam + if_ham)

    mistakes = {
        "the last ham has no vocabulary word, but it is still an email.": (
            partial(classify_email, ham=HAM[:3])
        ),
        f"this part is to be worked {'with' if smoothing else 'without'} smoothing.": (
            partial(classify_email, smoothing=1 - smoothing)
        ),
    }
    for message, function in tasks[f"{model}_theta"].mistakes.items():
        mistakes[message] = partial(classify_email, estimate=function)
    for message, function in tasks[f"{model}_likelihood"].mistakes.items():
        mistakes[message] = partial(classify_email, likelihood=function)
    parts = ["P(email | spam)", "P(email | ham)", "P(spam | email)"]
    return Task(parts=parts, library_functions=CALCULATORS, mistakes=mistakes)


def define_function_tasks(reference: Any) -> dict[str, Task]:
    return {
        "posterior": Task(
            examples=[
                (0.5, 0.75, 0.2),
                (0.9, 0.6, 0.3, 2),
                (0.8, 1.0, 0.1, 1),
                (0.7, 0.9, 0.4, 3),
            ],
            generate_inputs=lambda rng, _, positives: (
                *draw_probabilities(rng, 3),
                positives,
            ),
            load_inputs=lambda: [(0.95, 0.95, 0.01, 2)],
            library_functions=[helpers.posterior, helpers.true_negative],
            mistakes={
                "sensitivity and specificity are swapped. Sensitivity is about the ill.": (
                    lambda se, sp, *rest: reference.posterior(sp, se, *rest)
                ),
                "the healthy test positive with probability 1 − specificity, not specificity.": (
                    lambda se, sp, *rest: reference.posterior(se, 1 - sp, *rest)
                ),
                "you divide by P(+) to a power, but tests are independent only given the state.": (
                    lambda se, sp, p, k=1: p * se**k / (p * se + (1 - p) * (1 - sp)) ** k
                ),
                "`positives` is ignored: this is the chance after one test.": (
                    lambda se, sp, p, k=1: reference.posterior(se, sp, p)
                ),
                "k false alarms have probability (1 − specificity)ᵏ, not 1 − specificityᵏ.": (
                    lambda se, sp, p, k=1: p * se**k / (p * se**k + (1 - p) * (1 - sp**k))
                ),
                "this is the chance after one test, to a power. Update the prior instead.": (
                    lambda se, sp, p, k=1: reference.posterior(se, sp, p) ** k
                ),
            },
        ),
        "bernoulli_theta": Task(
            examples=CLASSES,
            generate_inputs=draw_class,
            load_inputs=lambda: [(SPAM, 0), (HAM, 1)],
            library_functions=[helpers.bernoulli_theta, *MODELS],
            mistakes={
                "you count occurrences, but this model counts the documents that have the word.": (
                    lambda C, s=0: (C.sum(axis=0) + s) / (len(C) + 2 * s)
                ),
                "the denominator should grow by 2·smoothing: with the word, and without.": (
                    lambda C, s=0: ((C > 0).sum(axis=0) + s) / (len(C) + s)
                ),
                "the denominator grows by the vocabulary size, but a coin has two sides.": (
                    lambda C, s=0: ((C > 0).sum(axis=0) + s) / (len(C) + s * C.shape[1])
                ),
                "the smoothing is added to the numerator only.": (
                    lambda C, s=0: ((C > 0).sum(axis=0) + s) / len(C)
                ),
            },
        ),
        "bernoulli_likelihood": Task(
            examples=DOCUMENTS,
            generate_inputs=draw_document,
            load_inputs=lambda: [([0.3, 0.5, 0.2], [1, 4, 2])],
            library_functions=[helpers.bernoulli_likelihood, *MODELS],
            mistakes={
                "absent words are ignored, but each gives a factor 1 − θ.": (
                    lambda theta, document: np.prod(theta[document > 0])
                ),
                "the counts are used as powers, but only presence matters here.": (
                    lambda theta, document: np.prod(theta**document * (1 - theta) ** (1 - document))
                ),
                "a word that occurs more than once is treated as absent.": (
                    lambda theta, document: reference.bernoulli_likelihood(theta, document == 1)
                ),
                "the factors are added, but should be multiplied.": (
                    lambda theta, document: np.where(document > 0, theta, 1 - theta).sum()
                ),
            },
        ),
        "multinomial_theta": Task(
            examples=CLASSES,
            generate_inputs=draw_class,
            load_inputs=lambda: [(SPAM, 0), (HAM, 1)],
            library_functions=[helpers.multinomial_theta, *MODELS],
            mistakes={
                "the smoothing denominator should grow by `smoothing` once for every word.": (
                    lambda C, s=0: (C.sum(axis=0) + s) / (C.sum() + s)
                ),
                "the smoothing denominator grows by 2, but this die has a face for every word.": (
                    lambda C, s=0: (C.sum(axis=0) + s) / (C.sum() + 2 * s)
                ),
                "you count documents, but this model counts every occurrence.": (
                    lambda C, s=0: reference.multinomial_theta(C > 0, s)
                ),
                "the smoothing is added to the numerator only.": lambda C, s=0: (
                    (C.sum(axis=0) + s) / C.sum()
                ),
                "the smoothing denominator counts the documents, but should count the words.": (
                    lambda C, s=0: (C.sum(axis=0) + s) / (C.sum() + s * len(C))
                ),
            },
        ),
        "multinomial_likelihood": Task(
            examples=DOCUMENTS,
            generate_inputs=draw_document,
            load_inputs=lambda: [([0.3, 0.5, 0.2], [1, 4, 2])],
            library_functions=[helpers.multinomial_likelihood, *MODELS],
            mistakes={
                "the multinomial coefficient is missing.": (
                    lambda theta, document: np.prod(theta**document)
                ),
                "the coefficient is not divided by the factorials of the counts.": (
                    lambda theta, document: (
                        math.factorial(document.sum()) * np.prod(theta**document)
                    )
                ),
            },
        ),
    }
