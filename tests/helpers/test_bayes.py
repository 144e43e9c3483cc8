"""Bayes' rule for a diagnostic test."""

from fractions import Fraction

import pytest
from pytest import approx

import helpers as h


def test_bayes_rule():
    assert h.true_negative(0.80, 0.85, 0.05) == approx(0.987768, abs=5e-7)
    test = Fraction(95, 100), Fraction(95, 100), Fraction(1, 100)
    assert [h.posterior(*test), h.posterior(*test, 2)] == [Fraction(19, 118), Fraction(361, 460)]


def test_an_impossible_test_result_is_refused():
    with pytest.raises(ValueError, match="never occurs"):
        h.true_negative(1, 0, 0.5)
