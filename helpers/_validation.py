"""Input validation. Each check returns floats, or raises a ValueError that names the argument.

A check of several arguments takes them as keywords, which give the names for its messages.
"""

import math
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def check_number(name: str, value: Any) -> float:
    """Accept one finite number. A Fraction is not converted, so exact arithmetic stays exact."""
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if isinstance(value, float | int | Real) and math.isfinite(value):
        return value  # type: ignore[return-value]
    raise ValueError(f"{name} must be one finite number (not NaN), but is {value!r}")


def check_nonnegative(name: str, value: float) -> float:
    value = check_number(name, value)
    if value < 0:
        raise ValueError(f"{name} must not be negative, but is {value}")
    return value


def check_probability(name: str, value: float) -> float:
    value = check_number(name, value)
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be between 0 and 1, but is {value}")
    return value


def check_count(name: str, value: float) -> int:
    value = check_nonnegative(name, value)
    if value % 1:
        raise ValueError(f"{name} must be a whole number, but is {value}")
    return int(value)


def convert_to_floats(name: str, value: Any) -> np.ndarray:
    """Convert dates to seconds since 1970, durations to seconds, and missing values to NaN."""
    if isinstance(value, pd.DataFrame) and any(dtype.kind in "mMO" for dtype in value.dtypes):
        return np.column_stack([convert_to_floats(name, column) for _, column in value.items()])
    if np.ma.isMaskedArray(value):
        return np.where(value.mask, np.nan, convert_to_floats(name, value.data))
    try:
        array = np.asarray(value.toarray() if sparse.issparse(value) else value)
        if array.dtype.kind in "biuf":
            return array.astype(float, copy=False)
        entries = pd.Series(array.ravel()).infer_objects()
        if entries.dtype.kind == "c":
            raise TypeError("complex numbers are not supported")
        if entries.dtype.kind == "M":
            entries = pd.to_datetime(entries, utc=True) - pd.Timestamp("1970-01-01", tz="UTC")
        if entries.dtype.kind == "m":
            entries = entries.dt.total_seconds()
        return entries.to_numpy(float, na_value=np.nan).reshape(array.shape)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers, in rows of one length: {error}") from None


def check_array(name: str, value: Any, allow_nan: bool = False) -> np.ndarray:
    """Accept a non-empty array of finite numbers, of any shape."""
    array = convert_to_floats(name, value)
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    if not np.isfinite(array).all():
        if np.isinf(array).any():
            raise ValueError(f"{name} contains an infinite value")
        if not allow_nan:
            raise ValueError(f"{name} contains NaN (a missing value); fill or drop it first")
    return array


def check_vector(name: str, value: Any, allow_nan: bool = False) -> np.ndarray:
    """Accept the shapes (n,), (n, 1) and (1, n), and return shape (n,)."""
    array = check_array(name, value, allow_nan)
    if array.shape not in ((array.size,), (array.size, 1), (1, array.size)):
        raise ValueError(f"{name} must be a vector, but has shape {array.shape}")
    return array.ravel()


def check_matrix(name: str, value: Any, allow_nan: bool = False) -> np.ndarray:
    """Accept a matrix, or a vector as a matrix of one column."""
    array = check_array(name, value, allow_nan)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must be a matrix, but has shape {array.shape}")
    return array.reshape(len(array), -1)


def require_nonnegative(name: str, array: np.ndarray) -> None:
    if array.min() < 0:
        raise ValueError(f"{name} must not be negative, but holds {array.min():g}")


def require_integers(name: str, array: np.ndarray) -> None:
    if (array % 1).any():
        raise ValueError(f"{name} must hold whole numbers")


def require_binary(name: str, labels: np.ndarray) -> None:
    invalid = labels[(labels != 0) & (labels != 1)]
    if invalid.size:
        raise ValueError(f"{name} must hold only the labels 0 and 1, but holds {invalid[0]:g}")


def require_equal_lengths(unit: str, lengths: dict[str, int]) -> None:
    """`lengths` maps the names of two arguments to their numbers of `unit`, such as "rows"."""
    (first, first_length), (second, second_length) = lengths.items()
    if first_length != second_length:
        raise ValueError(
            f"{first} and {second} have unequal lengths: "
            f"{first} has {first_length} {unit}, but {second} has {second_length}"
        )


def get_column_names(value: object) -> list[Hashable]:
    """A Series counts as one row here, such as a weight for each column."""
    return list(value.keys()) if isinstance(value, pd.DataFrame | pd.Series) else []


def align_columns(name: str, value: Any, expected: Sequence[Hashable]) -> Any:
    """Put named columns in the `expected` order. With no name in common, match by position."""
    names = get_column_names(value)
    if not names or names == list(expected):
        return value
    if set(names) == set(expected) and len(set(names)) == len(names) == len(expected):
        return value[list(expected)]
    if any(isinstance(column, str) for column in set(names) & set(expected)):
        raise ValueError(f"{name} has the columns {names}, but should have {list(expected)}")
    return value


def check_vector_pair(**arguments: object) -> tuple[np.ndarray, np.ndarray]:
    """Accept two vectors of one length."""
    first, second = (check_vector(name, value) for name, value in arguments.items())
    require_equal_lengths("values", dict(zip(arguments, (len(first), len(second)), strict=True)))
    return first, second


def check_matrix_pair(
    allow_nan: bool = False, **arguments: object
) -> tuple[np.ndarray, np.ndarray]:
    """Accept two matrices with the same columns."""
    (first_name, first), (second_name, second) = arguments.items()
    second = align_columns(second_name, second, get_column_names(first))
    first = check_matrix(first_name, first, allow_nan)
    second = check_matrix(second_name, second, allow_nan)
    require_equal_lengths("columns", {first_name: first.shape[1], second_name: second.shape[1]})
    return first, second


def check_targets(
    name: str, value: object, matrix: np.ndarray, matrix_name: str = "A", allow_nan: bool = False
) -> np.ndarray:
    """Accept a vector with one entry for each row of `matrix`."""
    targets = check_vector(name, value, allow_nan)
    require_equal_lengths("rows", {matrix_name: len(matrix), name: len(targets)})
    return targets


def check_matrix_and_weights(
    allow_batch: bool = False, **arguments: object
) -> tuple[np.ndarray, np.ndarray]:
    """Accept a matrix and a weight for each column; with `allow_batch`, also rows of weights."""
    (matrix_name, matrix), (name, weights) = arguments.items()
    weights = align_columns(name, weights, get_column_names(matrix))
    matrix, weights = check_matrix(matrix_name, matrix), check_array(name, weights)
    # Shape (n, 1) is a batch if the matrix has one column, and otherwise a column vector.
    is_batch = weights.ndim == 2 and (weights.shape[1] > 1 or matrix.shape[1] == 1)
    if not (allow_batch and is_batch):
        weights = check_vector(name, weights)
    require_equal_lengths("columns", {matrix_name: matrix.shape[1], name: weights.shape[-1]})
    return matrix, weights
