"""What `check`, `checked`, `passed` and `progress` say about a function outside a kernel."""

import inspect
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import minimize

from helpers.practice import check, checked, passed, progress
from tests.support.answers import loops, particular, vectors
from tests.support.checks import check_function, run_source


def leave_empty(t_hat, t):
    """Only a docstring."""
    ...


def raise_not_implemented(t_hat, t):
    raise NotImplementedError


def print_result(t_hat, t):
    print("the loss is", np.mean((t_hat - t) ** 2))


def raise_error(t_hat, t):
    return np.linalg.inv(t_hat - t)


def return_matrix(t_hat, t):
    return np.square([t_hat - t, t - t_hat])


def mutate_argument(t_hat, t):
    t_hat -= t
    return np.mean(t_hat**2)


def cube_errors(t_hat, t):
    return np.mean((t_hat - t) ** 3)


@pytest.mark.parametrize(
    ("function", "status", "words"),
    [
        (leave_empty, "not attempted", "Next up"),
        (raise_not_implemented, "not attempted", "Next up"),
        (print_result, "returns nothing", "return it.\n  printed:  the loss is 0.25"),
        (raise_error, "raises an error", "your line: return np.linalg.inv(t_hat - t)"),
        (return_matrix, "wrong shape", "should be a number, but is an array of shape (2, 1)"),
        (mutate_argument, "changes its arguments", "([-0.5], [1])"),
        (cube_errors, "wrong value", "t_hat=[0.5], t=[1]\n  expected: 0.25\n  got:      -0.125"),
    ],
)
def test_kinds_of_failure(function, status, words, capsys):
    function.__name__ = "mse_loss"
    result = check(function)
    assert (result.passed, result.status) == (False, status)
    assert words in str(result) and "Likely mistake" not in str(result)
    assert str(result) in capsys.readouterr().out


def test_a_crash_is_not_given_a_named_mistake():
    def classify(scores, threshold=0.5):
        return 1 if scores > threshold else 0

    result = check(classify)
    assert result.status == "raises an error" and "mistake" not in str(result)


def test_checked_gives_plain_arrays_and_can_be_repeated():
    classify = checked(checked(vectors.classify))
    assert classify(np.array([0.1, 0.9])).tolist() == [0, 1]
    assert classify.__wrapped__ is vectors.classify


def test_an_unknown_name_lists_the_tasks():
    with pytest.raises(ValueError, match=r"No task is called 'len'.*mse_loss"):
        check(len)


def test_progress(capsys):
    progress("rss classify mse_loss", {"rss": loops.rss, "classify": lambda *scores: 7})
    assert capsys.readouterr().out.splitlines() == [
        "✓ rss: passed",
        "✗ classify: wrong shape",
        "✗ mse_loss: not run",
        "A task is listed as not run until you run its cell.",
        "1 of 3 tasks pass.",
    ]


def get_sources(*names):
    return "\n".join(inspect.getsource(getattr(vectors, name)) for name in names)


def create_search(**options):
    def fit_ridge(A, y, lam):
        def cost(theta):
            value, gradient = vectors.ridge_cost(A, y, theta, lam)
            return (value, gradient.ravel()) if options.get("jac") else value

        return minimize(cost, np.zeros(A.shape[1]), **options).x

    return fit_ridge


def test_a_search_passes_if_it_gets_six_digits_and_is_told_if_it_nearly_does():
    assert check(create_search(jac=True, tol=1e-12)).passed
    result = check(create_search(tol=1e-4))
    expected, got = (line.split(":")[1].split("(")[0].strip() for line in result.details[1:3])
    assert result.status == "nearly right" and "`minimize`" in str(result) and expected != got


@pytest.mark.parametrize(("labels", "is_named"), [("y_train", True), ("y[:-1]", False)])
def test_an_array_from_the_notebook_in_place_of_an_argument_is_named(labels, is_named):
    source = f"y_train = np.ones(9)\ndef rss(A, y, beta): return np.sum(({labels} - A @ beta) ** 2)"
    result = check(run_source(source)["rss"])
    assert not result.passed and ("reads the notebook's" in str(result)) == is_named


def test_a_singular_matrix_is_explained():
    def fit_ridge(A, y, lam):
        return np.linalg.solve(A.T @ A + lam * np.diag(np.arange(A.shape[1]) > 0), A.T @ y)

    assert "one row is fitted with 2 weights and λ = 0" in str(check(fit_ridge))


@pytest.mark.parametrize("earlier", ["def ridge_cost(*all): ...", "def ridge_cost(*all): 1 / 0"])
def test_an_unfinished_earlier_task_is_named_not_the_line_that_uses_it(earlier):
    result = check(
        run_source(earlier + "\n" + get_sources("fit_ridge", "learning_curve"))["learning_curve"]
    )
    assert result.headline.endswith("finish `ridge_cost` first") and "your line" not in str(result)


def test_a_lambda_goes_by_its_variable():
    source = (
        "rss = lambda A, y, b: np.sum((y - A @ b) ** 2)\nrss = checked(rss)\nresult = check(rss)"
    )
    assert run_source(source, check=check, checked=checked)["result"].passed


def test_whatever_passes_gets_the_types_that_it_was_tried_on():
    floats = np.array([1.0, 0, 1]), np.array([True, True, False])
    assert checked(particular.detection_error_loss)(*floats) == pytest.approx(2 / 3)
    assert checked(particular.cost_loss)(*floats) == pytest.approx(13 / 3)
    assert checked(particular.multinomial_likelihood)([0.5, 0.5], np.array([1.0, 2.0])) == 3 / 8
    test = Fraction(95, 100), Fraction(95, 100), Fraction(1, 100)
    assert checked(particular.posterior)(*test) == pytest.approx(19 / 118)


def test_a_wrong_answer_by_hand_is_not_shown_the_right_one():
    result = check(run_source("def answer_1c(): return 0.783")["answer_1c"])
    assert result.status == "nearly right" and "0.78" not in str(result).replace("0.783", "")


def test_an_answer_by_hand_with_too_few_digits_is_nearly_right():
    result = check(run_source("def answer_2e(): return 0.076, 0.002, 0.974")["answer_2e"])
    assert result.status == "nearly right" and "significant digits" in str(result)


def test_an_optional_task_that_fails_stops_nothing(capsys):
    best_start = checked(run_source("def best_start(a, b): ...")["best_start"], optional=True)
    assert passed(checked(vectors.should_stop, optional=True)) and not passed(best_start)
    assert "needs the optional best_start" in capsys.readouterr().out


@pytest.mark.slow
def test_any_random_split_passes_on_any_seed():
    def random_halves(n, rng):
        shuffled = np.argsort(rng.random(n))
        return shuffled[::2], shuffled[1::2]

    assert all(check_function(random_halves, "random_halves", seed).passed for seed in range(60))


def test_an_earlier_task_that_was_never_run_is_named():
    result = check(run_source(get_sources("fit_ridge", "learning_curve"))["learning_curve"])
    assert result.headline == "✗ learning_curve: run the cell of `ridge_cost` first"


def test_a_helper_may_have_the_name_of_another_notebooks_task():
    source = "def rss(e): return e @ e\ndef mse_loss(t_hat, t): return rss(t_hat - t) / len(t)"
    assert check(run_source(source)["mse_loss"]).passed


def test_an_answer_by_hand_may_use_an_earlier_one():
    source = "def answer_1a(): return 0.059\ndef answer_1b(): return 0.0095 / answer_1a()"
    assert check(run_source(source)["answer_1b"]).passed


def test_a_constant_expression_without_return_returns_nothing():
    source = "def answer_1a():\n    'Docstring.'\n    0.95 * 0.01 + 0.05 * 0.99"
    assert check(run_source(source)["answer_1a"]).status == "returns nothing"


def test_the_wrong_one_of_three_numbers_is_named_and_the_others_earn_credit():
    result = check(run_source("def answer_2c(): return 9 / 32, 0.2, 2 / 3")["answer_2c"])
    assert "Wrong: P(email | ham). Right: P(email | spam) and P(spam | email)." in result.details
    assert result.credit == pytest.approx(2 / 3) and "2 of 3 parts" in result.credit_reason


def test_a_pass_is_one_line(capsys):
    checked(vectors.rss)
    assert capsys.readouterr().out == "✓ rss: passed\n"


@pytest.mark.parametrize(("written", "other"), [("mse", "nll"), ("nll", "mse")])
def test_either_objective_passes_and_the_other_is_then_refused(written, other, capsys):
    def gradient_step(A, y, weights, rate, objective="mse"):
        return vectors.gradient_step(A, y, weights, rate, written)

    assert check(gradient_step).credit == 1
    step, case = checked(gradient_step), ([[1.0, 2.0]], [1], [0.0, 0.0], 1.0)
    assert step(*case, objective=written).tolist() == {"mse": [0.25, 0.5], "nll": [0.5, 1]}[written]
    with pytest.raises(ValueError, match=f"cannot be used with objective='{other}'"):
        step(*case, other)
    assert not passed(step) and "every objective" in capsys.readouterr().out


@pytest.mark.parametrize(
    "helper",
    [
        "def square(e): return e**power",
        "square = lambda e: e**power",
        "square = np.vectorize(lambda e: e**power)",
        "import functools\nsquare = functools.partial(lambda e: e**power)",
        "def make(): return lambda e: e**power\nsquare = make()",
        "class C:\n    def f(self, e): return e**power\ndef square(e): return C().f(e)",
        "table = {0: lambda e: e**power}\ndef square(e): return table[0](e)",
        "powers = [2]\ndef square(e): return e ** powers[0]",
    ],
)
def test_a_checked_function_keeps_the_helpers_that_it_passed_with(helper):
    namespace = run_source(f"power = 2\n{helper}\ndef mse_loss(a, b): return square(a - b).mean()")
    mse_loss = checked(namespace["mse_loss"])
    namespace.get("powers", []).clear()
    namespace.update(power=3, square=abs, np=None)
    assert mse_loss([3.0], [0.0]) == 9


def test_a_given_function_that_was_never_run_is_named():
    source = "def precision_recall(t_hat, t): return confusion_counts(t_hat, t)[:2]"
    result = check(run_source(source)["precision_recall"])
    assert result.headline == "✗ precision_recall: run the cell of `confusion_counts` first"
