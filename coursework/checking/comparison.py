"""How far an output is from the expected one, whatever container it came in."""

import math
import sys
from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from coursework.checking.conversion import CONVERSION_ERRORS, is_numeric, reshape_like

SMALLEST_SCALE = 1e-6  # the scale of smaller expected values, so that 0 can be matched
TOLERANCE = 5e-6
BY_HAND_DIGITS = 3


class ShapeMismatch(ValueError):
    """The output cannot be put in the form of the expected value."""


def align_output(output: Any, expected: Any) -> Any:
    """Return `output` in the containers and shapes of `expected`, or raise ShapeMismatch."""
    try:
        if is_numeric(expected):
            return _align_numbers(output, expected)
        if isinstance(expected, Mapping):
            if output.keys() != expected.keys():
                return dict(output)
            return {key: align_output(output[key], expected[key]) for key in expected}
        if _is_pandas(expected):
            return output if _is_pandas(output) else type(expected)(output)
        if isinstance(expected, tuple | list | deque | np.ndarray):
            if isinstance(output, str | Mapping | set):
                raise ShapeMismatch
            return [align_output(*pair) for pair in zip(output, expected, strict=True)]
    except (*CONVERSION_ERRORS, AttributeError):
        raise ShapeMismatch from None
    return output


def _align_numbers(output: Any, expected: Any) -> Any:
    if type(output) is type(expected) is int:  # which may be too large for a float
        return output
    array = reshape_like(output, expected)
    if array.shape != np.shape(expected):
        raise ShapeMismatch
    return array


def compute_relative_error(output: Any, expected: Any) -> float:
    """Return the largest difference, relative to the largest expected number in the same array.

    It is infinite for different shapes, and for non-numeric values that are not equal.
    """
    try:
        if is_numeric(expected):
            return _compare_numbers(_align_numbers(output, expected), expected)
        if _is_pandas(expected) and _is_pandas(output):
            return compute_relative_error(_split_pandas(output), _split_pandas(expected))
        if isinstance(expected, Mapping) and output.keys() == expected.keys():
            output, expected = [output[key] for key in expected], tuple(expected.values())
        if isinstance(expected, tuple | list | deque | np.ndarray) and not isinstance(
            output, str | set
        ):
            pairs = zip(output, expected, strict=True)
            return max((compute_relative_error(*pair) for pair in pairs), default=0.0)
        if isinstance(expected, complex):
            return abs(output - expected) / max(abs(expected), SMALLEST_SCALE)
        return 0.0 if output is expected or bool(output == expected) else math.inf  # NaT != NaT
    except (*CONVERSION_ERRORS, AttributeError):
        return math.inf


def _compare_numbers(output: Any, expected: Any) -> float:
    if type(output) is type(expected) is int:
        return 0.0 if output == expected else math.inf
    is_exact = np.asarray(expected).dtype.kind in "iu"
    expected = np.asarray(expected, float)
    differs = (output != expected) & ~(np.isnan(output) & np.isnan(expected))
    difference = float(np.abs(output[differs] - expected[differs]).max(initial=0))
    scale = float(np.abs(expected[np.isfinite(expected)]).max(initial=SMALLEST_SCALE))
    if math.isnan(difference):
        return math.inf
    return difference if is_exact else difference / scale


def is_close(output: Any, expected: Any, by_hand: bool = False) -> bool:
    """Return whether two values agree to six digits or, if worked out by hand, to three."""
    error = compute_relative_error(output, expected)
    if not by_hand or not TOLERANCE < error <= 0.01:
        return error <= TOLERANCE
    if isinstance(expected, tuple | list):
        return all(is_close(*pair, by_hand) for pair in zip(output, expected, strict=True))
    if not is_numeric(expected):
        return False
    expected = np.asarray(expected, float)
    last_digit = 10 ** (np.floor(np.log10(np.abs(expected) + 1e-300)) + 1 - BY_HAND_DIGITS)
    return bool(np.all(np.abs(reshape_like(output, expected) - expected) < 0.9 * last_digit))


def _is_pandas(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def _split_pandas(table: Any) -> tuple[Any, Any]:
    if table.ndim == 1:
        return table.index.tolist(), table.tolist()
    return table.index.tolist(), {name: column.tolist() for name, column in table.items()}
