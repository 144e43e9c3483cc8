"""Values as JSON data. Decoding runs no code, unless the caller allows functions."""

import base64
import datetime
import inspect
import json
import sys
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from coursework.checking.function_source import rebuild_function, split_function
from coursework.checking.table_parts import build_table, split_table

CONTAINERS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque)}
# A datetime is also a date, so it comes first.
TIME_TYPES: dict[str, Any] = {
    kind.__name__: kind for kind in (datetime.datetime, datetime.date, datetime.time)
}
BINARY_DTYPE_KINDS = "biufcmM"  # any bytes are a valid array of these


@dataclass(frozen=True)
class UnsupportedValue:
    """Stands for an output that has no JSON form."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


def encode_value(value: Any, is_trusted: bool = False) -> Any:
    """Return `value` as JSON data.

    A trusted value comes from the teacher. It may hold functions, and a TypeError is raised where
    a student's value would become an UnsupportedValue.
    """

    def encode_all(values: Any) -> list[Any]:
        return [encode_value(element, is_trusted) for element in values]

    if isinstance(value, np.datetime64 | np.timedelta64):  # `item` gives nanoseconds as an int
        value = value.astype(f"{value.dtype.kind}8[us]")
    if isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    for kind, container in CONTAINERS.items():
        if isinstance(value, container):
            return [kind, encode_all(value)]
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in BINARY_DTYPE_KINDS:
            return ["object_array", encode_value(value.tolist(), is_trusted)]
        return ["array", value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]
    if isinstance(value, dict):
        return ["dict", encode_all(value), encode_all(value.values())]
    if isinstance(value, range):
        return ["list", list(value)]
    if isinstance(value, Fraction):
        return ["fraction", value.numerator, value.denominator]
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    if isinstance(value, np.random.Generator):
        return ["generator", value.bit_generator.state]
    if pandas := sys.modules.get("pandas"):
        if value is pandas.NaT or value is pandas.NA:
            return None
        if isinstance(value, pandas.DataFrame | pandas.Series):
            kind, *parts = split_table(value)
            return [kind, *encode_all(parts)]
    for kind, time_type in TIME_TYPES.items():
        if isinstance(value, time_type):
            return [kind, value.isoformat()]
    if isinstance(value, datetime.timedelta):
        return ["timedelta", value.days, value.seconds, value.microseconds]
    if isinstance(value, bytes | bytearray):
        return ["bytes", value.hex()]
    if isinstance(value, Decimal):
        return float(value)
    if hasattr(type(value), "__array__"):
        return encode_value(np.asarray(value), is_trusted)
    if not is_trusted:
        return ["unsupported", type(value).__name__]
    if callable(value) or inspect.ismodule(value):
        return ["function", *encode_all(split_function(value))]
    raise TypeError(f"a value of type {type(value).__name__} cannot be recorded")


def decode_value(data: Any, is_trusted: bool = False) -> Any:
    """Invert `encode_value`. Malformed data raises a ValueError, TypeError or LookupError."""

    def decode_all(elements: Any) -> list[Any]:
        return [decode_value(element, is_trusted) for element in elements]

    match data:
        case None | bool() | int() | float() | str():
            return data
        case [str(kind), list(elements)] if kind in CONTAINERS:
            return CONTAINERS[kind](decode_all(elements))
        case ["array", str(data_type), shape, str(text)] if (
            np.dtype(data_type).kind in BINARY_DTYPE_KINDS
        ):
            return np.frombuffer(base64.b64decode(text), data_type).reshape(shape).copy()
        case ["object_array", elements]:
            elements = decode_value(elements, is_trusted)
            is_text = all(isinstance(element, str) for element in elements or [None])
            return np.array(elements, str if is_text and is_trusted else object)
        case ["dict", keys, values]:
            return dict(zip(decode_all(keys), decode_all(values), strict=True))
        case ["fraction", int(numerator), int(denominator)] if denominator:
            return Fraction(numerator, denominator)
        case ["complex", real, imaginary]:
            return complex(real, imaginary)
        case ["generator", dict(state)]:
            rng = np.random.default_rng(0)
            rng.bit_generator.state = state
            return rng
        case ["frame" | "series" as kind, columns, index, labels]:
            try:
                return build_table(kind, *decode_all([columns, index, labels]))
            except Exception as error:  # pandas raises many types on malformed data
                raise ValueError("malformed table") from error
        case [str(kind), str(text)] if kind in TIME_TYPES:
            return TIME_TYPES[kind].fromisoformat(text)
        case ["timedelta", int(days), int(seconds), int(microseconds)]:
            return datetime.timedelta(days, seconds, microseconds)
        case ["bytes", str(text)]:
            return bytes.fromhex(text)
        case ["unsupported", str(type_name)]:
            return UnsupportedValue(type_name[:50])
        case ["function", *parts] if is_trusted:
            return rebuild_function(*decode_all(parts))
    raise ValueError("malformed value")


def have_same_encoding(first: Any, second: Any) -> bool:
    """Return whether two values are identical as data, NaN included."""
    if type(first) is type(second) is np.ndarray and first.dtype.kind in BINARY_DTYPE_KINDS:
        has_same_form = first.dtype == second.dtype and first.shape == second.shape
        return has_same_form and first.tobytes() == second.tobytes()
    return json.dumps(encode_value(first)) == json.dumps(encode_value(second))
