"""From the columns of a reader's table to X and t."""

import numpy as np
import pandas as pd
import pytest

from coursework.display import execution_guard
from coursework.errors import UserError
from helpers.teaching import extract_features_and_label


@pytest.fixture
def sentences(monkeypatch):
    shown = []
    monkeypatch.setattr(
        execution_guard, "display", lambda data, **_: shown.append(data["text/plain"])
    )
    return shown


@pytest.mark.parametrize(
    ("labels", "expected", "rule"),
    [
        ([1.0, 0.0, 1.0, 1.0], [1, 0, 1, 1], "y is 1."),
        ([2, 2, 4, 2], [0, 0, 1, 0], "y is 4."),
        (["Yes", "no", "yes", "NO"], [1, 0, 1, 0], "y is yes."),
        ([5, 1, 9, 3], [1, 0, 1, 0], "y is above 4."),
        ([0, 0, 0, 1, 2], [0, 0, 0, 1, 1], "y is above 0."),
        ([0, 1, 2, 2, 2], [0, 0, 1, 1, 1], "y is above 1."),
    ],
)
def test_label_is_binarised(labels, expected, rule, sentences):
    _, t = extract_features_and_label(pd.DataFrame({"x": 1, "y": labels}), ["x"], "y")
    assert list(t) == expected
    assert sentences[0].endswith(rule)


def test_missing_label_drops_the_row_and_missing_feature_stays(sentences):
    table = pd.DataFrame({"A": [1, np.nan, 3], "b": [4, 5, 6], "y": ["<b>", "<i>", None]})
    X, t = extract_features_and_label(table, ["b", "a"], "Y")
    np.testing.assert_array_equal(X, [[4, 1], [5, np.nan]])
    assert list(t) == [0, 1]
    assert sentences[0].endswith("y is &lt;i&gt;.")
    assert sentences[1] == "Rows dropped for a missing label: 1."


def test_text_feature_with_two_values_is_coded(sentences):
    table = pd.DataFrame({"pet": ["Yes", "no", None, "yes"], "y": [0, 1, 1, 0]})
    X, _ = extract_features_and_label(table, ["pet"], "y")
    np.testing.assert_array_equal(X, [[1], [0], [np.nan], [1]])
    assert sentences[0] == "The feature pet is coded as 0 for no and 1 for yes."


@pytest.mark.parametrize(
    ("features", "label", "message"),
    [
        ("x", "y", "must be a list"),
        ([], "y", "must be a list"),
        (["z"], "y", "no column 'z'. The table has: x, y, name, constant"),
        (["x", "Y"], "y", "'y' is the label"),
        (["name"], "y", "'name' holds text, with 3 different values"),
        (["x"], "name", "needs two classes, but has 3"),
        (["x"], "constant", "needs two classes, but has 1"),
    ],
)
def test_unusable_columns_are_refused(features, label, message):
    table = pd.DataFrame({"x": [1, 2, 3], "y": [0, 1, 1], "name": list("abc"), "constant": 7})
    with pytest.raises(UserError, match=message):
        extract_features_and_label(table, features, label)
