"""Values survive encoding, and a worker's response can neither run code nor raise."""

import json
from collections import namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as array_strategies

from coursework.checking.comparison import is_close
from coursework.checking.conversion import convert_output, find_output_prototype
from coursework.checking.serialization import decode_value, encode_value, have_same_encoding
from tests.support.checks import ASSIGNMENTS

SCALARS = st.none() | st.booleans() | st.integers() | st.text() | st.floats(allow_nan=False)
TIMES = st.dates() | st.datetimes() | st.times() | st.timedeltas()
VALUES = st.recursive(
    SCALARS | TIMES | st.binary() | st.fractions() | st.frozensets(st.integers()),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)
KINDS = st.sampled_from(["list", "array", "object_array", "dict", "frame", "series", "generator"])
SALES = pd.DataFrame(
    {
        "shop": ["a", "b", "a"],
        "size": pd.Categorical(["S", "L", None], ["S", "L"], ordered=True),
        "day": pd.to_datetime(["2020-01-01", None, "2021-02-03"]),
        "count": [1, 2, 4],
    }
)
JSON_DATA = st.recursive(SCALARS | KINDS, st.lists, max_leaves=8)


def round_trip(value):
    return decode_value(json.loads(json.dumps(encode_value(value))))


@given(VALUES)
def test_plain_values_come_back_equal(value):
    assert round_trip(value) == value


@given(array_strategies.arrays(st.sampled_from([bool, int, float, "f4"]), (2, 3)))
def test_arrays_come_back_equal_in_any_memory_order(array):
    np.testing.assert_array_equal(round_trip(array.T), array.T, strict=True)


def test_a_data_frame_comes_back_equal():
    frame = pd.DataFrame({"word": ["a", "b"], "count": [1, 2]}, index=[7, 3])
    assert is_close(round_trip(frame), frame) and not is_close(frame[::-1], frame)


@pytest.mark.parametrize(
    "table",
    [
        SALES,
        SALES.set_index("day"),
        SALES.groupby(["shop", "count"]).size().rename("rows"),
        SALES.groupby("shop").agg({"count": ["min", "max"]}),
        SALES[["count", "count"]],
    ],
    ids=["column types", "date index", "two keys", "two header rows", "repeated column"],
)
def test_a_table_keeps_its_labels_and_column_types(table):
    restored = round_trip(table)
    pd.testing.assert_frame_equal(pd.DataFrame(restored), pd.DataFrame(table))
    assert is_close(restored, table) and not is_close(restored[::-1], table)


@pytest.mark.parametrize(
    ("output", "expected", "is_equal"),
    [
        (["a", "b"], ["a", "b"], True),
        ("ab", ["a", "b"], False),
        ({"b": 2.0, "a": 1}, {"a": 1, "b": 2}, True),
        ({"a": 1}, {"a": 1, "b": 2}, False),
        (["a", "b"], {"a": 1, "b": 2}, False),
        (10**30 + 1, 10**30, False),
        (1_000_001, 1_000_000, False),
        ([1_000_001], [1_000_000], False),
        ("3", 3, False),
        (None, float("nan"), False),
        ([[1], [2, 3]], [[1], [2, 3]], True),
        ([("a", 1)], [("a", 2)], False),
    ],
)
def test_comparison_of_values_that_are_not_arrays(output, expected, is_equal):
    assert is_close(output, expected) == is_equal


@given(
    st.builds(lambda kind, rest: [kind, *rest], KINDS, st.lists(JSON_DATA, max_size=3)) | JSON_DATA
)
def test_no_response_raises_or_passes(output):
    record = ASSIGNMENTS["ridge_cost"].record_task("ridge_cost")
    calls = [[output, ["dict", [], []], "", None, "", ""]] * len(record.cases)
    for response in ({"status": None, "details": [], "calls": calls}, output):
        assert record.check_response(json.dumps(response)).credit == 0


def test_a_response_cannot_claim_a_pass_or_hold_a_function():
    record = ASSIGNMENTS["answer_1a"].record_task("answer_1a")
    claim = {"status": "passed", "details": [], "calls": []}
    assert not record.check_response(json.dumps(claim)).passed
    with pytest.raises(ValueError, match="malformed"):
        decode_value(["function", "math:sqrt", None, None])


@pytest.mark.parametrize(
    ("recorded_outputs", "output"),
    [
        ([1, 10**30], 10**25 + 1),
        ([Fraction(1, 3), Fraction(1, 7)], Fraction(2, 3)),
        ([(1, 2), (3, 4)], namedtuple("Point", "x y")(5, 6)),
        ([(1, 2), (3, 4)], (5, 6, 7)),
        ([0, 3], None),
    ],
)
def test_a_right_output_reaches_the_notebook_unchanged(recorded_outputs, output):
    converted = convert_output(output, round_trip(find_output_prototype(recorded_outputs)))
    assert converted == output and type(converted) is type(output)


def test_arrays_have_the_same_encoding_only_with_equal_values_shape_and_type():
    array = np.array([[0.0, np.nan], [0.0, 0.0]])
    assert have_same_encoding(array, np.asfortranarray(array))
    for other in array.T, array.ravel(), array.view(np.int64):
        assert not have_same_encoding(array, other)
