"""Results that are expensive to compute, kept between runs under a digest of their inputs."""

import functools
import hashlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from coursework.assignment import Assignment
from coursework.checking.evaluation import Trial
from coursework.checking.serialization import encode_value
from coursework.grading.package_files import find_package_files
from coursework.grading.storage import read_json, write_json

CACHE_DIRECTORY = ".cache"


def compute_key(*inputs: object) -> str:
    """Return a digest of the JSON values `inputs` and of the installed software and data."""
    return hashlib.sha256(json.dumps([_compute_software_digest(), *inputs]).encode()).hexdigest()


@functools.cache
def _compute_software_digest() -> str:
    """A verdict is stale after an upgrade, or once a package that it lacked is installed."""
    digest = hashlib.sha256(sys.version.encode())
    distributions = {path.name for entry in sys.path for path in Path(entry).glob("*.dist-info")}
    digest.update(json.dumps(sorted(distributions)).encode())
    for path in find_package_files().values():  # a checkout changes under one version
        if path.suffix != ".ipynb":  # Assignment.digest covers the code, without the prose
            digest.update(path.read_bytes())
    return digest.hexdigest()


@functools.cache
def compute_checks_key(assignment: Assignment, seed: int) -> str:
    """Return a digest of all that the verdicts of `assignment` depend on, but a submission.

    A teacher's code may read any file, so only running it shows a change. The bundled checks read
    only installed data.
    """
    names = [] if assignment.is_bundled else assignment.task_names
    records = [_describe_record(assignment, name, seed) for name in names]
    return compute_key(assignment.digest, seed, _sort_unordered(records))


def _describe_record(assignment: Assignment, name: str, seed: int) -> list[object]:
    """Take an output's measure, if the task has one, since the output itself may be random."""
    record = assignment.record_task(name, seed)
    mistakes = record.load_mistakes()
    values = [
        [Trial(record, index, call).value for index, call in enumerate(calls)]
        for calls in [record.expected, *(mistake.calls for mistake in mistakes)]
    ]
    changed_arguments = (
        [] if record.measure else [call.changed_arguments for call in record.expected]
    )
    credits = [(mistake.message, mistake.credit) for mistake in mistakes]
    return [record.to_json()["fields"], encode_value([values, changed_arguments, credits])]


def _sort_unordered(data: object) -> object:
    """Sort the sets and dicts in encoded `data`, whose order may differ in each process."""
    match data:
        case ["set" | "frozenset", list(elements)]:
            return sorted(map(_sort_unordered, elements), key=json.dumps)
        case ["dict", list(keys), list(values)]:
            return sorted(map(_sort_unordered, zip(keys, values, strict=True)), key=json.dumps)
        case [*elements]:
            return list(map(_sort_unordered, elements))
    return data


class JsonCache:
    """A JSON file of the installed software's results. Saving drops those that were not used."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stored: dict[str, Any] = read_json(path).get(compute_key(), {})
        self.used: dict[str, Any] = {}

    def get_or_compute(self, inputs: object, compute: Callable[[], Any]) -> Any:
        key = hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]
        if key not in self.used:
            self.used[key] = self.stored[key] if key in self.stored else compute()
        return self.used[key]

    def save(self) -> None:
        if self.used.keys() != self.stored.keys():
            write_json(self.path, {compute_key(): self.used})
