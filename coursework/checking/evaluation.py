"""Deciding a status, a named mistake and a credit from a function's calls and the record."""

from __future__ import annotations

import dataclasses
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from coursework.checking.comparison import (
    ShapeMismatch,
    align_output,
    compute_relative_error,
    is_close,
)
from coursework.checking.evidence import describe_failure, describe_parts
from coursework.checking.result import CheckResult, Status
from coursework.checking.runner import Call
from coursework.checking.serialization import have_same_encoding

if TYPE_CHECKING:
    from coursework.checking.record import Mistake, TaskRecord

NEARLY_RIGHT_ERROR, NEARLY_RIGHT_ERROR_BY_HAND = 0.001, 0.05


class Trial:
    """One call on the case at `index`, compared with the expected call."""

    def __init__(self, record: TaskRecord, index: int, call: Call) -> None:
        self.record, self.index, self.call = record, index, call
        self.case, self.expected_output = record.cases[index], record.expected[index].output

    @cached_property
    def expected(self) -> Trial:
        return Trial(self.record, self.index, self.record.expected[self.index])

    @cached_property
    def has_expected_shape(self) -> bool:
        try:
            align_output(self.call.output, self.expected_output)
        except ShapeMismatch:
            return False
        return True

    @cached_property
    def value(self) -> Any:
        """What is compared: the output, or its measure."""
        if not (self.record.measure and self.has_expected_shape):
            return self.call.output
        changed = self.call.changed_arguments
        arguments = [changed.get(index, argument) for index, argument in enumerate(self.case)]
        with np.errstate(all="ignore"):
            output = align_output(self.call.output, self.expected_output)
            try:
                return self.record.measure(output, *arguments)
            except Exception:  # a measure need only handle plausible outputs
                return math.nan

    @cached_property
    def error(self) -> float:
        return compute_relative_error(self.value, self.expected.value)

    def matches(self, other: Trial) -> bool:
        if self.call.error_status or other.call.error_status:
            return False
        return is_close(self.value, other.value, self.record.by_hand)

    @cached_property
    def status(self) -> Status:
        if self.call.error_status:
            return self.call.error_status
        if self.call.output is None and self.expected_output is not None:
            return Status.RETURNS_NOTHING
        changed = self.call.changed_arguments.keys() - self.expected.call.changed_arguments.keys()
        if any(not isinstance(self.case[index], np.random.Generator) for index in changed):
            return Status.CHANGES_ARGUMENTS
        if not self.has_expected_shape:
            return Status.WRONG_SHAPE
        return Status.PASSED if self.matches(self.expected) else Status.WRONG_VALUE

    def is_part_correct(self, part_index: int) -> bool:
        if self.status not in (Status.PASSED, Status.WRONG_VALUE, Status.WRONG_SHAPE):
            return False
        value, expected = self.value, self.expected.value
        if not isinstance(value, tuple | list | np.ndarray) or not np.iterable(value):
            return False
        is_complete = len(value) == len(expected)
        return is_complete and is_close(
            value[part_index], expected[part_index], self.record.by_hand
        )


def evaluate_calls(record: TaskRecord, calls: list[Call], hints: Sequence[str]) -> CheckResult:
    """Return the result of `calls`, one for each case. `hints` explain an unnamed failure."""
    variants = defaultdict(list)
    for index, (case, call) in enumerate(zip(record.cases, calls, strict=True)):
        variants[record.get_variant(case, {})].append(Trial(record, index, call))
    results = {name: _evaluate_trials(record, trials, hints) for name, trials in variants.items()}
    passed_variants = tuple(name for name, result in results.items() if result.passed)
    failures = {name: result for name, result in results.items() if not result.passed}
    # A stored copy's function may predate the parameter, and so have no other variant.
    if not failures or (passed_variants and all(_lacks_parameter(variants[n]) for n in failures)):
        return CheckResult(record.name, Status.PASSED, credit=1.0)
    if not passed_variants:
        return max(failures.values(), key=_rank_failure)
    details = [f"For {name}: {_summarise_failure(result)}" for name, result in failures.items()]
    reason = f"Any one value of `{record.variant_parameter}` earns all the marks."
    return CheckResult(
        record.name, Status.PASSED, tuple(details), "", 1.0, reason, variants=passed_variants
    )


def _lacks_parameter(trials: list[Trial]) -> bool:
    pattern = rf"TypeError: {trials[0].record.name}\(\) takes \d+ positional"
    return all(re.match(pattern, trial.call.error) for trial in trials)


def _rank_failure(result: CheckResult) -> tuple[float, bool, bool]:
    return result.credit, bool(result.mistake), result.status is not Status.NOT_ATTEMPTED


def _summarise_failure(result: CheckResult) -> str:
    if result.mistake:
        return f"{result.status}. Likely mistake: {result.mistake}"
    return "\n  ".join([result.status, *result.details])


def _evaluate_trials(record: TaskRecord, trials: list[Trial], hints: Sequence[str]) -> CheckResult:
    failed = [trial for trial in trials if trial.status is not Status.PASSED]
    if not failed:
        return CheckResult(record.name, Status.PASSED, credit=1.0)
    status = failed[0].status
    if status is Status.NOT_ATTEMPTED:
        return CheckResult(record.name, status)
    is_wrong = status in (Status.WRONG_VALUE, Status.WRONG_SHAPE)
    mistake = _identify_mistake(record, trials) if is_wrong else None
    if status is Status.WRONG_VALUE and not mistake:
        limit = NEARLY_RIGHT_ERROR_BY_HAND if record.by_hand else NEARLY_RIGHT_ERROR
        if statistics.median(trial.error for trial in failed) < limit:
            status, failed = Status.NEARLY_RIGHT, [t for t in failed if t.error < limit]
    details = describe_failure(status, failed[0])
    correct_parts = _find_correct_parts(record, trials)
    details += describe_parts(correct_parts)
    details += [f"Likely mistake: {mistake.message}"] if mistake else hints
    result = CheckResult(record.name, status, tuple(details), mistake.message if mistake else "")
    if _is_constant(trials):
        return result
    credit, reason = _compute_credit(record, trials, mistake, correct_parts)
    return dataclasses.replace(result, credit=credit, credit_reason=reason)


def _identify_mistake(record: TaskRecord, trials: list[Trial]) -> Mistake | None:
    """Return the only mistake that gives the same output on every case that did not raise."""
    answered = [trial for trial in trials if not trial.call.error_status]
    matching = [
        mistake
        for mistake in record.load_mistakes()
        if all(trial.matches(_replay(mistake, trial)) for trial in answered)
    ]
    return matching[0] if len(matching) == 1 else None


def _replay(mistake: Mistake, trial: Trial) -> Trial:
    return Trial(trial.record, trial.index, mistake.calls[trial.index])


def _find_correct_parts(record: TaskRecord, trials: list[Trial]) -> dict[str, bool]:
    """Return, for each element of a tuple, whether it is correct on every case."""
    values = [trial.expected.value for trial in trials]
    if not all(isinstance(value, tuple) and len(value) == len(values[0]) for value in values):
        return {}
    names = [f"value {number}" for number in range(1, len(values[0]) + 1)]
    if len(record.parts) == len(names):
        names = record.parts
    elif record.measure:
        return {}
    return {
        name: all(trial.is_part_correct(index) for trial in trials)
        for index, name in enumerate(names)
    }


def _is_constant(trials: list[Trial]) -> bool:
    outputs = [trial.call.output for trial in trials]
    return len(trials) > 1 and all(have_same_encoding(outputs[0], other) for other in outputs[1:])


def _compute_credit(
    record: TaskRecord, trials: list[Trial], mistake: Mistake | None, parts: dict[str, bool]
) -> tuple[float, str]:
    """Return the larger of the credits for correct parts and for a named mistake."""
    options = [(0.0, "")]
    correct = [name for name in record.parts if parts.get(name)]
    if 0 < len(correct) < len(parts):
        reason = f"{len(correct)} of {len(parts)} parts correct: {' and '.join(correct)}."
        options.append((len(correct) / len(parts), reason))
    raising = [trial for trial in trials if trial.call.error_status]
    if mistake and all(mistake.calls[trial.index].error_status for trial in raising):
        options.append((mistake.credit, f"This known mistake earns {mistake.credit:.0%}."))
    return max(options, key=lambda option: option[0])
