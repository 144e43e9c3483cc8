"""The explorers of notebook 5: a medical test, and a spam filter."""

from collections.abc import Callable
from typing import Any

import numpy as np
from ipywidgets import FloatSlider, IntSlider, Text
from scipy import sparse, special

import helpers
from coursework.display.explorer import Explorer, WordModel
from coursework.display.figures import BLUE, create_axes
from helpers.teaching.drawing import draw_word_bars
from helpers.teaching.explorers import create_slider, draw_caption

PREVALENCES = [0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5]
RATES = [0.5, 0.8, 0.9, 0.95, 0.99]


def explore_test(
    *,
    posterior: Callable[..., float] = helpers.posterior,
    prevalence: float = 0.01,
    sensitivity: float = 0.95,
    specificity: float = 0.95,
) -> Explorer:
    """Show P(ill) by the number of positive tests, as `posterior` computes it.

    The other arguments are the sliders' initial values.
    """
    alt = "The probability of being ill, as positive test results accumulate."
    (ax,) = axes = create_axes(alt, "positive tests in a row", "P(ill)", [" "])
    ax.set(xlim=(-0.2, 6.2), ylim=(-0.04, 1.04))

    def draw(prevalence: float, sensitivity: float, specificity: float, positives: int) -> None:
        if sensitivity * prevalence == 0 and (specificity == 1 or prevalence == 1):
            draw_caption(ax, "This test is never positive.")
            return
        curve = [prevalence]
        curve += [posterior(sensitivity, specificity, prevalence, k) for k in range(1, 7)]
        ax.plot(curve, "o-", color=BLUE)
        ax.plot(positives, curve[positives], "ko", markersize=15, fillstyle="none")
        draw_caption(ax, f"P(ill, given {positives} positive) = {curve[positives]:.4f}")

    prevalence = float(prevalence)
    rates = {"sensitivity": float(sensitivity), "specificity": float(specificity)}
    return Explorer(
        axes,
        draw,
        {name: sorted({*RATES, rate}) for name, rate in rates.items()} | {"positives": range(7)},
        prevalence=create_slider("prevalence", sorted({*PREVALENCES, prevalence}), prevalence),
        **{name: _create_rate_slider(name, rate) for name, rate in rates.items()},
        positives=IntSlider(1, 0, 6, description="positive tests"),
    )


def _create_rate_slider(description: str, rate: float) -> FloatSlider:
    return FloatSlider(
        rate, min=min(0.5, rate), max=1, step=0.005, readout_format=".3f", description=description
    )


def _score_multinomial(model: Any, counts: sparse.csr_array) -> np.ndarray:
    return np.asarray(np.log(model.prior) + counts @ np.log(model.theta).T)


def explore_subject(
    model: Any,
    vocabulary: list[str],
    against: str,
    towards: str,
    *,
    score: Callable[[Any, sparse.csr_array], np.ndarray] = _score_multinomial,
) -> Explorer:
    """Show how each word of a typed line votes between the classes `against` and `towards`.

    `score(model, counts)` returns the log posterior, up to a constant, for each row of `counts`
    and each of `model.classes`. The default uses `model.prior` and a multinomial `model.theta`.
    """
    alt = "Bars that show how each word of the typed line votes."
    left, right = (label[:20].replace("$", r"\$") for label in (against, towards))
    (ax,) = axes = create_axes(alt, f"← {left}      vote (log odds)      {right} →", "word", [" "])
    ax.set(xlim=(-15, 15), ylim=(-9.6, 0.6), yticks=[])
    against_index, towards_index = map(list(model.classes).index, (against, towards))
    # The score is linear in the counts, so an empty text and each single word determine it.
    intercepts = score(model, sparse.csr_array((1, len(vocabulary))))[0]
    weights = score(model, sparse.eye_array(len(vocabulary), format="csr")) - intercepts
    word_votes = weights[:, towards_index] - weights[:, against_index]

    def draw(subject: str) -> None:
        counts, _ = helpers.count_words([subject], vocabulary)
        known, votes = counts.indices, counts.toarray()[0] * word_votes
        strongest = known[np.argsort(-np.abs(votes[known]), kind="stable")[:10]]
        shown = strongest[np.argsort(votes[strongest], kind="stable")[::-1]]
        draw_word_bars(ax, [vocabulary[column] for column in shown], votes[shown], limit=14)
        probability = special.softmax(score(model, counts)[0])[towards_index]
        unknown_count = len(helpers.count_words([subject])[1]) - len(known)
        caption = f"P({towards[:20]}) = {probability:.3f}     unknown words: {unknown_count}"
        draw_caption(ax, caption)

    box = Text("Free money to fix your Linux bug", description="subject line")
    word_model = WordModel(
        vocabulary, weights.T, intercepts, list(model.classes), against_index, towards_index
    )
    return Explorer(axes, draw, {}, word_model=word_model, subject=box)
