"""The recorded outputs of a task's reference and mistakes, which replace them in every check."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from coursework.checking.borrowing import get_qualified_name
from coursework.checking.conversion import find_output_prototype
from coursework.checking.evaluation import evaluate_calls
from coursework.checking.evidence import format_value
from coursework.checking.result import CheckResult, Status
from coursework.checking.runner import Call, run_cases
from coursework.checking.serialization import decode_value, encode_value
from coursework.checking.task import Function, Task
from coursework.errors import UserError

MAX_DETAIL_CHARACTERS = 500
# The statuses that a worker may report instead of calls. None earns any credit.
REPORTED_STATUSES = set(Status) - {Status.PASSED}


@dataclass(frozen=True)
class Mistake:
    message: str
    credit: float
    calls: list[Call]


@dataclass(frozen=True, eq=False)
class TaskRecord:
    name: str
    parameter_names: list[str]
    cases: list[list[Any]]
    expected: list[Call]
    remarks: list[str]
    parts: list[str]
    variant_parameter: str
    variant_default: Any
    measure: Function | None
    library_functions: list[str]
    forbidden_tasks: list[str]  # those that would do the arithmetic of an answer by hand
    load_mistakes: Callable[[], list[Mistake]]  # a pass does not need them

    @property
    def by_hand(self) -> bool:
        return not any(self.cases)

    def get_variant(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> str:
        """Return `parameter='value'` for the variant of a call, or "" if the task has none."""
        if not self.variant_parameter:
            return ""
        values = {**dict(zip(self.parameter_names, arguments, strict=False)), **keywords}
        value = values.get(self.variant_parameter, self.variant_default)
        return f"{self.variant_parameter}={value!r}"

    @functools.cached_property
    def _request(self) -> str:
        fields = "name", "cases", "library_functions", "forbidden_tasks"
        request = {key: getattr(self, key) for key in fields}
        request["output_prototype"] = find_output_prototype([call.output for call in self.expected])
        return json.dumps(encode_value(request, is_trusted=True))

    def build_request(self) -> str:
        """Return the inputs for a worker, with no expected value."""
        return self._request

    def check_response(self, response: str | bytes) -> CheckResult:
        """Compare a worker's response, which is untrusted, with the record."""
        try:
            data = json.loads(response)
            details = [str(line)[:MAX_DETAIL_CHARACTERS] for line in data["details"][:10]]
            if data["status"] in REPORTED_STATUSES:
                return CheckResult(self.name, Status(data["status"]), tuple(details))
            calls = [Call.from_json(call) for call in data["calls"]]
            return evaluate_calls(self, calls, details)
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
            return CheckResult(self.name, Status.CRASHES, ("Its outputs could not be read.",))

    def to_json(self) -> dict[str, Any]:
        fields = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        del fields["expected"], fields["load_mistakes"]
        mistakes = [
            [mistake.message, mistake.credit, [call.to_json() for call in mistake.calls]]
            for mistake in self.load_mistakes()
        ]
        expected = [call.to_json() for call in self.expected]
        return {"fields": encode_value(fields, True), "expected": expected, "mistakes": mistakes}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "TaskRecord":
        def load_mistakes() -> list[Mistake]:
            return [
                Mistake(message, credit, list(map(Call.from_json, calls)))
                for message, credit, calls in data["mistakes"]
            ]

        expected = list(map(Call.from_json, data["expected"]))
        fields = decode_value(data["fields"], is_trusted=True)
        return cls(**fields, expected=expected, load_mistakes=load_mistakes)


def record_task(
    name: str, task: Task, reference: Function, seed: int, forbidden_tasks: Sequence[str] = ()
) -> TaskRecord:
    """Run `reference` on the task's cases. Raise a UserError that names the task if it fails."""
    signature = inspect.signature(reference)
    try:
        encoded_cases = encode_value(task.generate_cases(seed), is_trusted=True)
        encode_value(task.measure, is_trusted=True)
        cases = decode_value(encoded_cases, is_trusted=True)
        # An edited solution may lack an optional parameter that the bundled cases pass.
        cases = [case for case in cases if _accepts(signature, case)] or cases
        remarks = [task.remark(*case) if task.remark else "" for case in cases]
    except Exception as error:
        raise UserError(f"the checks of `{name}` fail: {type(error).__name__}: {error}") from None

    @functools.cache
    def load_mistakes() -> list[Mistake]:
        return [
            Mistake(message, task.get_mistake_credit(message), record_calls(function, cases))
            for message, function in task.mistakes.items()
        ]

    variant = signature.parameters.get(task.variant_parameter)
    has_default = variant is not None and variant.default is not variant.empty
    return TaskRecord(
        name=name,
        parameter_names=list(signature.parameters),
        cases=cases,
        expected=_record_reference(name, reference, cases),
        remarks=remarks,
        parts=list(task.parts),
        variant_parameter=variant.name if variant else "",
        variant_default=variant.default if variant and has_default else None,
        measure=task.measure,
        library_functions=list(map(get_qualified_name, task.library_functions)),
        forbidden_tasks=[] if any(cases) else list(forbidden_tasks),
        load_mistakes=load_mistakes,
    )


def _accepts(signature: inspect.Signature, case: list[Any]) -> bool:
    try:
        signature.bind(*case)
    except TypeError:
        return False
    return True


def record_calls(function: Function, cases: list[list[Any]]) -> list[Call]:
    """Keep no printed text and no source line, since a record is given to students."""
    calls = run_cases(function, cases)
    stripped = [Call(call.output, call.changed_arguments, "", call.error_status) for call in calls]
    return [Call.from_json(call.to_json()) for call in stripped]


def _record_reference(name: str, reference: Function, cases: list[list[Any]]) -> list[Call]:
    calls = run_cases(reference, cases)
    for case, call in zip(cases, calls, strict=True):
        if call.error_status:
            arguments = format_value(tuple(case))
            raise UserError(
                f"the solution `{name}` {call.error_status} on {arguments}: {call.error}"
            )
    if all(call.output is None for call in calls):
        raise UserError(f"the solution `{name}` returns nothing, so no answer can be compared")
    try:
        return [Call.from_json(Call(c.output, c.changed_arguments).to_json(True)) for c in calls]
    except (TypeError, ValueError) as error:
        raise UserError(
            f"the output of the solution `{name}` cannot be compared: {error}. Return numbers, "
            "text, dates, arrays, DataFrames, or lists, tuples, sets or dicts of them"
        ) from None
