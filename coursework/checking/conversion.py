"""Converting arguments and outputs to the types and shapes that the reference uses."""

from collections.abc import Sequence
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

CONVERSION_ERRORS = TypeError, ValueError, OverflowError


def is_numeric(value: Any) -> bool:
    """Return whether `value` is a real number, or a rectangular array or list of them."""
    if isinstance(value, Real):
        return True
    if not isinstance(value, list | np.ndarray):
        return False
    try:
        return np.asarray(value).dtype.kind in "biuf"
    except ValueError:  # rows of unequal length
        return False


def convert_numeric_list(value: Any) -> Any:
    return np.array(value) if isinstance(value, list) and is_numeric(value) else value


def convert_arguments(arguments: Sequence[Any], prototype: Sequence[Any]) -> list[Any]:
    """Give each argument the type of its counterpart in `prototype`, if no value is lost."""
    converted = list(map(_convert_argument, arguments, prototype))
    return converted + list(arguments[len(converted) :])


def _convert_argument(value: Any, prototype: Any) -> Any:
    if isinstance(prototype, float) and isinstance(value, Real):
        return float(value)
    if not isinstance(prototype, np.ndarray):
        return value
    try:
        array = np.asarray(value)
        if array.dtype == prototype.dtype or array.dtype.kind not in "biufO":
            return array if array.ndim and array.dtype.kind in "biuf" else value
        if prototype.dtype.kind == "i" and np.can_cast(array.dtype, int):
            return array.astype(int)
        array = array.astype(float)
    except CONVERSION_ERRORS:
        return value
    is_integral = prototype.dtype.kind == "i" and np.isfinite(array).all() and not (array % 1).any()
    return array.astype(int) if is_integral else array


def reshape_like(output: Any, expected: Any) -> np.ndarray:
    """Return `output` as floats, with axes of length 1 added or dropped to suit `expected`."""
    array, axis_count = np.asarray(output), np.ndim(expected)
    if output is None or array.dtype.kind not in "biufO":
        raise TypeError("the output is not numeric")
    array = array.astype(float, copy=False)
    if array.ndim == axis_count:
        return array
    if axis_count == 2:
        return array[:, None] if array.ndim == 1 else array
    return array if array.squeeze().ndim > axis_count else array.reshape((-1,) * axis_count)


def convert_output(output: Any, prototype: Any) -> Any:
    """Return `output` in the form of `prototype`: plain arrays and numbers, and integer labels."""
    if isinstance(output, float) and isinstance(prototype, float):  # a loss, at every step
        return float(output)
    if isinstance(prototype, tuple) and output is not None:
        if len(output) != len(prototype):  # the cases had one length only by chance
            return output
        elements = map(convert_output, output, prototype)
        return output._make(elements) if hasattr(output, "_make") else tuple(elements)  # namedtuple
    if isinstance(prototype, list) and isinstance(output, tuple | np.ndarray):
        return list(output)
    are_integers = type(output) is int and type(prototype) is int  # maybe too large for a float
    if output is None or are_integers or not isinstance(prototype, np.ndarray | Real):
        return output
    array, data_type = reshape_like(output, prototype), np.asarray(prototype).dtype
    if data_type.kind in "biu" and np.all(np.abs(array - array.round()) < 1e-5):
        array = array.round().astype(data_type)
    return array if array.ndim else array.item()


def find_output_prototype(outputs: Sequence[Any]) -> Any:
    """Return an empty value with the structure, axis counts and types of all `outputs`, or None."""
    if all(isinstance(output, tuple) and len(output) == len(outputs[0]) for output in outputs):
        return tuple(map(find_output_prototype, zip(*outputs, strict=True)))
    if all(isinstance(output, list) for output in outputs):
        return []
    if all(type(output) is int for output in outputs):  # numpy has no type for the large ones
        return 0
    if len(outputs) > 1 and all(isinstance(output, Fraction) for output in outputs):
        return None  # they stay exact, but an answer by hand may as well be a decimal
    if not all(is_numeric(output) and np.ndim(output) == np.ndim(outputs[0]) for output in outputs):
        return None
    kinds = {np.asarray(output).dtype.kind for output in outputs}
    data_type = bool if kinds == {"b"} else int if kinds <= set("biu") else float
    return np.zeros((0,) * np.ndim(outputs[0]), data_type) if np.ndim(outputs[0]) else data_type()
