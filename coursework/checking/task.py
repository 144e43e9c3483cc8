"""The declaration of a task in a checks file: its inputs and its known mistakes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from coursework.checking.conversion import convert_arguments, convert_numeric_list

Function = Callable[..., Any]
Case = Sequence[Any]  # the positional arguments of one call

# Row and column counts. None is square, so that swapped axes are detected.
SHAPES = [(3, 2), (2, 3), (4, 1), (5, 3), (4, 6), (7, 4), (6, 2), (9, 5), (8, 3), (13, 7)]
DEFAULT_MISTAKE_CREDIT = 0.5


@dataclass(frozen=True, eq=False)
class Task:
    """The inputs on which a function is compared with the walkthrough's solution.

    examples: a tuple of arguments for each call, smallest first. The default, one call without
        arguments, declares an answer that is worked out by hand and compared to three digits.
    generate_inputs: returns the arguments of one call, given (rng, row_count, column_count).
    load_inputs: returns more cases, such as those that the notebook itself passes.
    mistakes: for each message, a function that makes that mistake.
    mistake_credit: the fraction of the points that a named mistake earns, or one for each message.
    parts: a name for each element of the returned tuple. Each correct one earns an equal share.
    variant_parameter: a parameter of which any one value earns all the points.
    measure: given (output, *arguments), returns what all correct outputs have in common.
    remark: given the arguments, returns a sentence to show if that case fails, or "".
    library_functions: functions that do this task, which an answer may not call.
    convert_lists: whether a list of numbers is passed as a numpy array. By default it is, if the
        walkthrough imports numpy.
    """

    examples: Sequence[Case] = ((),)
    generate_inputs: Callable[[np.random.Generator, int, int], Any] | None = None
    load_inputs: Callable[[], Sequence[Case]] = list
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    mistake_credit: float | Mapping[str, float] = DEFAULT_MISTAKE_CREDIT
    parts: Sequence[str] = ()
    variant_parameter: str = ""
    measure: Function | None = None
    remark: Callable[..., str] | None = None
    library_functions: Sequence[Any] = ()
    convert_lists: bool | None = None

    def __post_init__(self) -> None:
        if not self.examples or not all(isinstance(case, tuple | list) for case in self.examples):
            raise ValueError("examples must list a tuple of arguments for each call, as in [(3,)]")
        if not all(map(callable, self.mistakes.values())):
            raise ValueError(
                "mistakes must give a function for each message, as {message: function}"
            )
        if not all(0 <= self.get_mistake_credit(message) <= 1 for message in self.mistakes):
            raise ValueError(f"mistake_credit must be from 0 to 1, not {self.mistake_credit}")

    def get_mistake_credit(self, message: str) -> float:
        if isinstance(self.mistake_credit, Mapping):
            return self.mistake_credit.get(message, DEFAULT_MISTAKE_CREDIT)
        return self.mistake_credit

    def generate_cases(self, seed: int) -> list[list[Any]]:
        """Return the examples, 20 random cases and the loaded ones, in the examples' types."""
        rng = np.random.default_rng(seed)
        cases = [case for case in self.examples if case or not self.generate_inputs]
        if self.generate_inputs:
            cases += [self.generate_inputs(rng, *shape) for shape in 2 * SHAPES]
        cases += self.load_inputs()
        if self.convert_lists is False:
            return [list(case) for case in cases]
        converted = [list(map(convert_numeric_list, case)) for case in cases]
        prototype = max(converted, key=len)
        return [convert_arguments(case, prototype) for case in converted]
