"""What the explorers of notebook 5 draw, against exact fractions and scikit-learn."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import helpers
from helpers.teaching import explore_subject, explore_test

TEXTS = ["cash cash prize", "prize now", "patch now", "patch notes", "notes now", "lunch now"]
LABELS = ["spam", "spam", "ham", "ham", "ham", "other"]
VECTORIZER = CountVectorizer().fit(TEXTS)
PEER = MultinomialNB().fit(VECTORIZER.transform(TEXTS), LABELS)
HAM_LOG_THETA, _, SPAM_LOG_THETA = PEER.feature_log_prob_
VOTES = dict(zip(VECTORIZER.get_feature_names_out(), SPAM_LOG_THETA - HAM_LOG_THETA, strict=True))


def set_controls(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer.figure.axes[0]


def get_texts(ax):
    return [text.get_text().strip() for text in ax.texts]


def get_bar_ends(ax):
    ends = {end[1]: end[0] for bars in ax.collections for _, end in bars.get_segments()}
    return {text.get_text().split()[0]: ends[text.get_position()[1]] for text in ax.texts[:-1]}


@pytest.fixture(scope="module")
def subject_explorer():
    counts, words = helpers.count_words(TEXTS)
    return explore_subject(helpers.fit_multinomial(counts, LABELS), words, "ham", "spam")


@pytest.mark.parametrize("values", [(0.003, 0.8, 0.99, 2), (0.3, 0.99, 0.6, 5), (0.1, 0.5, 0.5, 0)])
def test_posterior_curve(values):
    explorer = explore_test()
    ax = set_controls(explorer, **dict(zip(explorer.controls, values, strict=True)))

    prevalence, sensitivity, specificity = map(Fraction, values[:3])
    ratio, positives = sensitivity / (1 - specificity), values[3]
    all_odds = [prevalence / (1 - prevalence) * ratio**k for k in range(7)]
    expected = [float(odds / (1 + odds)) for odds in all_odds]
    curve, ring = ax.lines
    assert np.allclose(curve.get_xydata(), list(enumerate(expected)))
    assert np.allclose(ring.get_xydata(), [(positives, expected[positives])])
    assert get_texts(ax) == [f"P(ill, given {positives} positive) = {expected[positives]:.4f}"]


def test_impossible_result_has_a_caption_in_place_of_the_curve():
    ax = set_controls(explore_test(sensitivity=0), specificity=1)
    assert get_texts(ax) == ["This test is never positive."] and not ax.lines


def test_initial_values_are_kept_and_exported():
    explorer = explore_test(prevalence=Fraction(1, 50), sensitivity=0.3, specificity=0.97)
    assert list(explorer.values().values()) == [0.02, 0.3, 0.97, 1]
    assert 0.3 in explorer.stops["sensitivity"]
    assert 0.97 in explorer.stops["specificity"]


@pytest.mark.parametrize(
    ("subject", "counts", "unknown_count"),
    [
        ("Cash cash patch now unseen", {"cash": 2, "patch": 1, "now": 1}, 1),
        ("zzyzx qwxyz", {}, 2),
        ("", {}, 0),
    ],
)
def test_votes_and_probability(subject, counts, unknown_count, subject_explorer):
    ax = set_controls(subject_explorer, subject=subject)
    expected = {word: count * VOTES[word] for word, count in counts.items()}
    assert get_bar_ends(ax) == pytest.approx(expected)
    probability = PEER.predict_proba(VECTORIZER.transform([subject]))[0, 2]
    assert get_texts(ax)[-1] == f"P(spam) = {probability:.3f}     unknown words: {unknown_count}"
    assert not ax.lines, "a bar within the axis limits has an arrowhead"


def test_exported_word_model_matches_scikit_learn(subject_explorer):
    model, counts = subject_explorer.word_model, VECTORIZER.transform(TEXTS).toarray()
    probabilities = softmax(model.intercepts + counts @ model.weights.T, axis=1)
    assert np.allclose(probabilities, PEER.predict_proba(counts))
    assert list(model.vocabulary) == list(VOTES)
    assert model.class_names[model.negative_class] == "ham"
    assert model.class_names[model.positive_class] == "spam"


@pytest.mark.parametrize("word, arrowhead", [("cash", ">"), ("patch", "<")])
def test_bar_beyond_the_axis_limit_is_marked(word, arrowhead, subject_explorer):
    ax = set_controls(subject_explorer, subject=f"{word} " * 40 + "now")
    assert {f"{word} ({40 * VOTES[word]:+.1f}, off the scale)", "now"} <= set(get_texts(ax))
    (marker,) = ax.lines
    assert marker.get_marker() == arrowhead
    assert list(marker.get_xdata()) == [get_bar_ends(ax)[word]]
    assert abs(get_bar_ends(ax)[word]) < ax.get_xlim()[1] < 40 * abs(VOTES[word])
