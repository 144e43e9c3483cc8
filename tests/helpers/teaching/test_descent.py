"""What the descent explorer draws, against an independent calculation."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss, log_loss

from coursework.errors import UserError
from helpers.teaching import explore_descent

START = np.array([-0.2, 0.1, 0.3])


@pytest.fixture
def data(rng):
    A = rng.normal(size=(90, 3))
    y = (A @ [2, 1.25, 0.5] + rng.normal(size=90) > 0).astype(int)
    return A[:50], y[:50], A[50:], y[50:]


def set_controls(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer.figure.axes


def get_points(ax, label):
    (line,) = [line for line in ax.lines if line.get_label() == label]
    return line.get_xydata()


@pytest.mark.parametrize(
    ("rate", "steps", "objective"), [(0.3, 30, "mse"), (3, 10, "nll"), (30, 1, "nll")]
)
def test_curves_and_probabilities_match_scikit_learn(rate, steps, objective, data):
    A, y, A_test, y_test = data
    explorer = explore_descent(*data, START)
    loss_ax, probability_ax = set_controls(explorer, rate=rate, steps=steps, objective=objective)

    path = [START]
    for _ in range(steps):
        p = expit(A @ path[-1])
        slopes = (p - y) * (2 * p * (1 - p) if objective == "mse" else 1)
        path.append(path[-1] - rate * slopes @ A / len(y))
    compute_loss = brier_score_loss if objective == "mse" else log_loss
    training = [compute_loss(y, expit(A @ weights)) for weights in path]
    test = [compute_loss(y_test, expit(A_test @ weights)) for weights in path]
    assert np.allclose(get_points(loss_ax, "training"), list(enumerate(training, 1)))
    assert np.allclose(get_points(loss_ax, "test"), list(enumerate(test, 1)))
    for label, name in enumerate(["low mpg", "high mpg"]):
        expected = expit(A_test @ path[-1])[y_test == label]
        assert np.allclose(get_points(probability_ax, name)[:, 1], expected)
    suffix = "  DIVERGED" if training[-1] > training[0] else ""
    (caption,) = loss_ax.texts
    assert caption.get_text() == f"training {training[-1]:.3f}, test {test[-1]:.3f}{suffix}"


def test_given_functions_produce_both_curves(data):
    def descend(A, y, start, rate, steps, objective):  # not a repetition of single steps
        return start + rate * steps**2, np.arange(steps + 1.0)

    def compute_loss(A, y, weights, objective):
        return weights[0] - START[0] + {"mse": 0, "nll": 7}[objective]

    explorer = explore_descent(*data, START, "nll", descend=descend, compute_loss=compute_loss)
    loss_ax, _ = set_controls(explorer, rate=3, steps=10)
    assert np.allclose(get_points(loss_ax, "training"), [(step + 1, step) for step in range(11)])
    assert np.allclose(get_points(loss_ax, "test"), [(1, 7), (2, 10), (4, 34), (11, 307)])
    assert loss_ax.texts[0].get_text().endswith("DIVERGED")


def test_unimplemented_objective_shows_its_message_in_place_of_the_curves(data):
    def descend(A, y, start, rate, steps, objective):
        if objective == "nll":
            raise UserError("Only the MSE is implemented.")
        return start, np.ones(steps + 1)

    explorer = explore_descent(*data, START, descend=descend)
    loss_ax, _ = set_controls(explorer, objective="nll")
    assert [text.get_text() for text in loss_ax.texts] == ["Only the MSE is implemented."]
    assert not loss_ax.lines
    set_controls(explorer, objective="mse")
    assert len(loss_ax.lines) == 2
