"""The lines that show a student why a call failed."""

from __future__ import annotations

import inspect
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from coursework.checking import time_limit
from coursework.checking.conversion import is_numeric
from coursework.checking.result import Status
from coursework.checking.serialization import UnsupportedValue

if TYPE_CHECKING:
    from coursework.checking.evaluation import Trial

MAX_ELEMENTS, MAX_CHARACTERS, MAX_PRINTED_LINES = 30, 600, 8
NEARLY_RIGHT_ADVICE = (
    "That is close, but not to six digits. Rounding, float32 and a small constant added for "
    "safety all cost digits. So does a search such as `minimize`, unless it is given the gradient "
    "and a tight tolerance."
)


def describe_failure(status: Status, trial: Trial) -> list[str]:
    """Return the input, the expected output, and what happened instead."""
    record, call, lines = trial.record, trial.call, []
    digits = 10 if status is Status.NEARLY_RIGHT else 7
    if not record.by_hand:  # there the expected output is the whole answer
        arguments = zip(record.parameter_names, trial.case, strict=False)
        lines.append(f"input:    {', '.join(f'{n}={format_value(v)}' for n, v in arguments)}")
        note = " (one of several right answers)" if record.measure else ""
        lines.append(f"expected: {format_value(trial.expected_output, digits)}{note}")
    if status is Status.TIMEOUT:
        lines.append(
            f"stopped:  after {time_limit.CPU_SECONDS:g} s of CPU time, or a long sleep. "
            "Does every loop come to an end?"
        )
    elif call.error_status:
        lines.append(f"raised:   {call.error}")
    else:
        lines += [f"got:      {format_value(call.output, digits)}", *_give_advice(status, trial)]
    if call.error_line:
        lines.append(f"your line: {call.error_line}")
    lines += [f"printed:  {line[:200]}" for line in call.printed.splitlines()[:MAX_PRINTED_LINES]]
    if remark := record.remarks[trial.index]:
        lines.append(remark)
    return lines


def describe_parts(is_correct: dict[str, bool]) -> list[str]:
    """Say which elements of a tuple are wrong, if some are right."""
    right = [name for name in is_correct if is_correct[name]]
    wrong = [name for name in is_correct if not is_correct[name]]
    return (
        [f"Wrong: {' and '.join(wrong)}. Right: {' and '.join(right)}."] if right and wrong else []
    )


def _give_advice(status: Status, trial: Trial) -> list[str]:
    match status:
        case Status.RETURNS_NOTHING:
            return ["Is there a `return` on every path? Printing a value does not return it."]
        case Status.CHANGES_ARGUMENTS:
            changed = trial.call.changed_arguments
            arguments = tuple(changed.get(index, value) for index, value in enumerate(trial.case))
            return [
                f"after the call, the input was: {format_value(arguments)}",
                "`b = a` makes no copy, so `b[0] = …` or `b += …` changes a too.",
            ]
        case Status.WRONG_SHAPE:
            expected, actual = map(_describe_shape, (trial.expected_output, trial.call.output))
            return [f"It should be {expected}, but is {actual}."]
        case Status.NEARLY_RIGHT if trial.record.by_hand:
            return ["That is close, but not to three significant digits. Did you round too soon?"]
        case Status.NEARLY_RIGHT:
            return [NEARLY_RIGHT_ADVICE]
    return []


def _describe_shape(value: Any) -> str:
    if isinstance(value, tuple):
        return f"{len(value)} values ({', '.join(map(_describe_shape, value[:MAX_ELEMENTS]))})"
    if is_numeric(value):
        return f"an array of shape {np.shape(value)}" if np.ndim(value) else "a number"
    if isinstance(value, list):
        return f"a list of length {len(value)}"
    type_name = value.type_name if isinstance(value, UnsupportedValue) else type(value).__name__
    return f"a value of type {type_name}"


def format_value(value: Any, digits: int = 7) -> str:
    """Return `value` on one line of bounded length."""
    if isinstance(value, np.ndarray) and value.size > MAX_ELEMENTS:
        return (
            f"<{_describe_shape(value)}, from {format_value(value.ravel()[:4], digits)[:-1]}, …]>"
        )
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        elements = [format_value(element, digits) for element in value[:MAX_ELEMENTS]]
        text = ", ".join(elements)
        if len(value) > MAX_ELEMENTS or len(text) > MAX_CHARACTERS:
            text = f"{text[:MAX_CHARACTERS]}, …"
        return f"[{text}]" if isinstance(value, list) else f"({text})"
    if isinstance(value, np.random.Generator):
        return "<a random generator>"
    if inspect.isfunction(value):
        source, *_ = getattr(value, "stored_parts", [value.__name__])
        return f"<{value.__doc__ or source.splitlines()[0]}>"
    if isinstance(value, float):
        return f"{round(value, 14):z.{digits}g}"
    text = str(value) if isinstance(value, Fraction) else repr(value)
    return text.replace("\n", " | ")[:200]
