"""Checks of the settings that a reader edits in a notebook, with messages that name them."""

from collections.abc import Collection
from numbers import Real
from typing import Literal

from coursework.display.execution_guard import stop_if


def require_possible_result(
    result: Literal["positive", "negative"], sensitivity: float, specificity: float, prior: float
) -> None:
    """Stop unless the three rates are probabilities with which a test can give `result`."""
    rates = {"SENSITIVITY": sensitivity, "SPECIFICITY": specificity, "PRIOR or PREVALENCE": prior}
    for name, rate in rates.items():
        is_probability = isinstance(rate, Real) and 0 <= float(rate) <= 1
        stop_if(not is_probability, f"{name} must be a number from 0 to 1, but is {rate!r}.")
    p_positive = sensitivity * prior + (1 - specificity) * (1 - prior)
    stop_if(
        p_positive == (0 if result == "positive" else 1),
        f"With SENSITIVITY = {sensitivity}, SPECIFICITY = {specificity} and a prior of {prior}, "
        f"the test is never {result}, so Bayes' rule gives 0/0. Change one of the three.",
    )


def require_penalties(name: str, lams: Collection[float]) -> None:
    """Stop unless `lams`, the value of the setting `name`, is a list of valid penalties λ."""
    values = list(lams) if isinstance(lams, Collection) else []
    are_valid = all(isinstance(lam, Real) and 0 <= float(lam) < float("inf") for lam in values)
    stop_if(
        not values or not are_valid,
        f"{name} must be a list of one or more numbers from 0 up, but is {lams!r}.",
    )
