"""The checks of a notebook's settings."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

import helpers
from coursework.errors import UserError
from helpers.teaching import require_penalties, require_possible_result


@pytest.mark.parametrize(
    ("result", "apply_bayes_rule"),
    [("positive", helpers.posterior), ("negative", helpers.true_negative)],
)
def test_rates_are_refused_exactly_where_bayes_rule_is_undefined(result, apply_bayes_rule):
    for rates in itertools.product([0, 0.1, Fraction(7, 10), 1.0], repeat=3):
        try:
            apply_bayes_rule(*rates)
        except ValueError:
            with pytest.raises(UserError, match=f"SPECIFICITY = {rates[1]} .* never {result}"):
                require_possible_result(result, *rates)
        else:
            require_possible_result(result, *rates)


@pytest.mark.parametrize("rate", [95, -0.1, "0.9", None, np.nan])
@pytest.mark.parametrize(("index", "name"), [(0, "SENSITIVITY"), (1, "SPECIFICITY"), (2, "PRIOR")])
def test_rate_that_is_no_probability_is_named(rate, index, name):
    rates = [0.5, 0.5]
    rates.insert(index, rate)
    with pytest.raises(UserError, match=f"{name}.* must be a number from 0 to 1"):
        require_possible_result("positive", *rates)


@pytest.mark.parametrize("lams", [[], [1, -1], 3, "1", [np.inf], [np.nan], [[1]]])
def test_invalid_penalties_are_named(lams):
    with pytest.raises(UserError, match="LAMS must be a list"):
        require_penalties("LAMS", lams)
