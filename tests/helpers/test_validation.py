"""Every public function accepts the usual containers, and names an invalid argument."""

import copy
import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal

import helpers as h

A = np.array([[1, 0], [1, 2], [1, 5], [1, 3]])
y = np.array([0, 1, 1, 0])
w = np.array([1, 2])
CALLS = {
    "split_train_test": {"X": A, "t": y, "ratio": 0.5},
    "design_matrix": {"X": A, "order": 1},
    "poly_features": {"x": y, "degree": 2},
    "standardise": {"X": A, "reference": A},
    "detection_error_loss": {"t_hat": 1 - y, "t": y},
    "cost_loss": {"t_hat": 1 - y, "t": y},
    "mse_loss": {"t_hat": 1 - y, "t": y},
    "precision_recall": {"t_hat": y, "t": y},
    "least_squares": {"A": A, "t": y},
    "normal_equations": {"A": A, "y": y},
    "linear_combiner": {"A": A, "theta": w},
    "rss": {"A": A, "y": y, "beta": w},
    "mse_vs_order": {"X_train": A, "t_train": y, "X_test": A, "t_test": y},
    "ridge_cost": {"A": A, "y": y, "theta": w, "lam": 1},
    "fit_ridge": {"A": A, "y": y, "lam": 1},
    "learning_curve": {"A": A, "y": y, "A_val": A, "y_val": y, "lam": 1},
    "validation_curve": {"A": A, "y": y, "A_val": A, "y_val": y, "lams": w},
    "gradient_step": {"A": A, "y": y, "weights": w, "rate": 1},
    "gradient_descent": {"A": A, "y": y, "start": w, "rate": 1, "steps": 2},
    "row_by_row_pass": {"A": A, "y": y, "weights": w, "rate": 1},
    "logistic_loss": {"A": A, "y": y, "weights": w},
    "logistic_mse": {"A": A, "y": y, "weights": w},
    "best_start": {"train_mse": y, "test_mse": y},
    "error_rate": {"z": y, "z_hat": 1 - y},
    "bernoulli_likelihood": {"theta": w - 1, "document": w - 1},
    "multinomial_likelihood": {"theta": w - 1, "document": w - 1},
    "fit_bernoulli": {"counts": A, "labels": y},
    "fit_multinomial": {"counts": A, "labels": y},
}
FORMS = {
    "list": lambda a: a.tolist(),
    "pandas": lambda a: (pd.Series if a.ndim == 1 else pd.DataFrame)(a, index=-np.arange(len(a))),
    "matlab": lambda a: a.reshape(len(a), -1).astype("uint8"),
    "booleans": lambda a: a.astype(bool) if a.max() == 1 else a,
    "floats": lambda a: np.asfortranarray(a, dtype=float),
}
ARRAYS = [(name, key) for name, call in CALLS.items() for key in call if np.ndim(call[key])]
FRAME = pd.DataFrame({"a": [1.0, 2, 4, 9], "b": [100.0, 300, 200, 150], "c": [0.0, 1, 1, 0]})


def call_function(name, **changes):
    result = getattr(h, name)(**(CALLS[name] | changes))
    return getattr(result, "__dict__", result)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", CALLS)
def test_any_form_gives_the_same_result_and_is_left_unchanged(name, form):
    given = {key: FORMS[form](value) for key, value in CALLS[name].items() if np.ndim(value)}
    before = copy.deepcopy(given)
    actual, expected = call_function(name, **given), call_function(name)
    parts = (
        (actual.values(), expected.values()) if isinstance(actual, dict) else ([actual], [expected])
    )
    for part, expected_part in zip(*parts, strict=True):
        for pair in (
            zip(part, expected_part, strict=True)
            if isinstance(part, tuple)
            else [(part, expected_part)]
        ):
            assert np.shape(pair[0]) == np.shape(pair[1])
            assert np.allclose(*pair)
    for key in given:
        assert_equal(np.asarray(given[key]), np.asarray(before[key]))


@pytest.mark.parametrize(("name", "key"), ARRAYS)
def test_nan_is_refused_except_by_the_split(name, key):
    with_nan = CALLS[name][key].astype(float)
    with_nan[0] = np.nan
    if name == "split_train_test":
        assert np.isnan(call_function(name, **{key: with_nan})[2 + (key == "t")][0]).all()
    else:
        with pytest.raises(ValueError, match=f"^{key} contains NaN"):
            call_function(name, **{key: with_nan})


@pytest.mark.parametrize(("name", "key"), ARRAYS)
def test_empty_input_is_refused(name, key):
    with pytest.raises(ValueError, match=f"{key} (is empty|has shape .0)"):
        call_function(name, **{key: []})


@pytest.mark.parametrize(
    ("name", "key"), [(n, k) for n, k in ARRAYS if CALLS[n][k].ndim == 1 and k not in ("x", "lams")]
)
def test_unequal_lengths_are_refused(name, key):
    with pytest.raises(ValueError, match=f"{key}.* unequal lengths"):
        call_function(name, **{key: [0, 1, 1]})


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("detection_error_loss", {"t": [0, 1, 2, 0]}, "t must hold only the labels 0 and 1.* 2"),
        ("cost_loss", {"t_hat": [0, 0.5, 1, 1]}, "t_hat must hold only the labels"),
        ("gradient_descent", {"y": [-1, 1, 1, -1]}, "y must hold only the labels"),
        ("gradient_descent", {"objective": "mae"}, "objective must be"),
        ("gradient_descent", {"steps": 2.5}, "steps must be a whole number"),
        ("row_by_row_pass", {"objective": "mae"}, "objective must be"),
        ("split_train_test", {"ratio": 70}, "ratio must be between 0 and 1"),
        ("design_matrix", {"order": 3}, "order is 3, but X has only 2"),
        ("design_matrix", {"order": -1}, "order must not be negative"),
        ("design_matrix", {"X": [["a"]]}, "X must hold numbers"),
        ("least_squares", {"t": A}, "t must be a vector"),
        ("least_squares", {"t": [0, 1, np.inf, 0]}, "t contains an infinite"),
        ("fit_ridge", {"lam": -1}, "lam must not be negative"),
        ("fit_ridge", {"lam": np.nan}, "lam must be one finite number"),
        ("learning_curve", {"sizes": [5]}, "sizes must lie between 1 and the 4"),
        ("fit_bernoulli", {"smoothing": -1}, "smoothing must not be negative"),
        ("fit_bernoulli", {"counts": 1}, "counts must be a matrix"),
        ("fit_bernoulli", {"counts": -A}, "counts must not be negative"),
        ("fit_bernoulli", {"labels": ["a", "b", np.nan, "a"]}, "labels .* NaN"),
        ("fit_multinomial", {"prior": [0.5, 0.6]}, "prior must hold 2 probabilities"),
        ("fit_multinomial", {"prior": [-0.5, 1.5]}, "prior must not be negative"),
    ],
)
def test_bad_values_are_refused(name, changes, message):
    with pytest.raises(ValueError, match=message):
        call_function(name, **changes)


@pytest.mark.parametrize(
    "function",
    [
        h.standardise,
        lambda X, other: h.fill_gaps(X.mask(np.eye(4, 3) > 0), other),
        lambda X, other: h.mse_vs_order(X, [1, 0, 0, 1], other, [0, 0, 1, 1]),
        lambda X, other: h.validation_curve(X, [1, 0, 0, 1], other, [0, 0, 1, 1], [1]),
        lambda X, other: h.linear_combiner(X, other.iloc[0]),
        lambda X, other: h.fit_multinomial(X, [1, 0, 0, 1]).predict_proba(other),
    ],
)
def test_columns_are_matched_by_name_or_refused(function):
    for order in itertools.permutations("abc"):
        assert_allclose(function(FRAME, FRAME[list(order)]), function(FRAME, FRAME))
    with pytest.raises(ValueError, match="has the columns"):
        function(FRAME, FRAME.rename(columns={"b": "d"}))


@pytest.mark.parametrize(
    ("column", "value"),
    [
        (pd.array([3, None, 3], "Int64"), 3),
        (pd.array([0.5, None, 0.5], "Float32"), 0.5),
        (pd.array([True, None, True], "boolean"), 1),
        (np.array([3, pd.NA, 3], object), 3),
        (pd.to_datetime(["1970-01-02", None, "1970-01-02"]), 86_400),
        (pd.to_datetime(["1970-01-02", None, "1970-01-02"], utc=True), 86_400),
        (pd.to_timedelta(["1min", None, "1min"]), 60),
    ],
)
def test_every_missing_value_type_becomes_nan(column, value):
    frame = pd.DataFrame({"incomplete": column, "complete": [1, 2, 3]})
    assert_equal(h.fill_gaps(frame, frame), [[value, 1], [value, 2], [value, 3]])
    with pytest.raises(ValueError, match="X contains NaN"):
        h.standardise(frame, frame)
