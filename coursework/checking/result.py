"""The result of checking one task."""

import dataclasses
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Status(StrEnum):
    PASSED = "passed"
    NEARLY_RIGHT = "nearly right"
    WRONG_VALUE = "wrong value"
    WRONG_SHAPE = "wrong shape"
    RETURNS_NOTHING = "returns nothing"
    CHANGES_ARGUMENTS = "changes its arguments"
    RAISES = "raises an error"
    SYNTAX_ERROR = "has a syntax error"
    TIMEOUT = "takes too long"
    BORROWED = "borrowed"
    NOT_ATTEMPTED = "not attempted"
    NOT_RUN = "not run"
    MISSPELT = "is misspelt"
    DEPENDENCY_FAILS = "finish another task first"
    DEPENDENCY_NOT_RUN = "run another task's cell first"
    IMPORT_FAILS = "needs an import that fails"
    MEMORY_LIMIT = "uses too much memory"
    # Only marking gives these.
    NOT_EXECUTABLE = "is in a cell that does not define it"
    CRASHES = "crashes Python"
    OUTPUT_LIMIT = "writes too much"


@dataclass(frozen=True)
class CheckResult:
    """A status, the evidence for it, and the fraction of the task's points that it earns."""

    name: str
    status: Status
    details: tuple[str, ...] = ()
    mistake: str = ""
    credit: float = 0.0
    credit_reason: str = ""
    dependency: str = ""  # the task that the DEPENDENCY statuses refer to
    variants: tuple[str, ...] = ()  # if only some variants passed, those

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    @property
    def is_complete(self) -> bool:
        """Whether it passed in every variant."""
        return self.passed and not self.variants

    @property
    def headline(self) -> str:
        summary: str = self.status
        if self.status is Status.DEPENDENCY_FAILS:
            summary = f"finish `{self.dependency}` first"
        elif self.status is Status.DEPENDENCY_NOT_RUN:
            summary = f"run the cell of `{self.dependency}` first"
        elif self.variants:
            summary = f"passed for {' and '.join(self.variants)} only"
        return f"{'✓' if self.passed else '✗'} {self.name}: {summary}"

    def __str__(self) -> str:
        if self.status is Status.NOT_ATTEMPTED:
            return " ".join([f"Next up: {self.name} is not attempted yet.", *self.details])
        return "\n  ".join([self.headline, *self.details])

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "CheckResult":
        tuples = {key: tuple(data[key]) for key in ("details", "variants")}
        return cls(**{**data, **tuples, "status": Status(data["status"])})
