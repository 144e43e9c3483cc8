"""Every small change to a solution must fail its check, unless it leaves the meaning as it was."""

import functools
import re
from decimal import Decimal

import numpy as np
import pytest

from coursework.checking import time_limit
from coursework.checking.evaluation import Trial
from coursework.checking.runner import run_cases
from tests.support.checks import ASSIGNMENTS, check_function
from tests.support.mutants import mutants

pytestmark = pytest.mark.slow
SOLUTIONS = {item.name: item.source for each in ASSIGNMENTS.values() for item in each.items}

# A reason why a changed line means the same, and a pattern for such lines in each task.
HARMLESS = {
    "two arguments have the same length": {
        "split_train_test": r"len\(X\)",
        "cost_loss": r"len\(t_hat\)",
        "mse_vs_order": r"X_test\.shape",
        "logistic_mse": r"len\(A\)",
        "gradient_step": r"len\(A\)",
        "row_by_row_pass": r"len\(A\)",
        "ridge_cost": r"len\(A\)",
        "learning_curve": r"len\(A\)",
    },
    "a square or an absolute value hides the sign": {
        "mse_loss": r"\(t - t_hat\)",
        "mse_vs_order": r"mse_loss\(t_test, scores\)",
        "logistic_mse": r"weights\) - y$",
        "should_stop": r"window\] - losses\[-1\]",
        "rss": r"A @ beta - y",
        "error_rate": r"z_hat - z",
    },
    "the comparison differs only on values that cannot occur": {
        "cost_loss": r"_count = .*(>= 1|<= 0)",
        "gradient_step": r"objective <= 'mse'",
        "standardise": r"reference\.(min\(axis=0\) >=|mean\(axis=0\) ==) reference\.max",
        "precision_recall": r"tp <= 0",
    },
    "it is the same number, up to rounding": {
        "split_train_test": r"len\(t\) \+ 0\.5( [+-] [\d.]+e-(09|10))?\)$",
        "ridge_cost": r"penalised @ \(lam \* penalised\)",
        "multinomial_likelihood": r"// math.prod",
    },
    "any two points of the line are right": {
        "line_points": r"^along = np.array\(\[-beta\[2\], beta\[1\]\]\)|"
        r"\[nearest \+ along, nearest\]|\[nearest, nearest - along\]"
    },
}


def define_function(source, name):
    namespace = dict(ASSIGNMENTS[name].load_function(name).__globals__)
    exec(source, namespace)
    return namespace[name]


@functools.cache
def check_mutants(name):
    assert check_function(define_function(SOLUTIONS[name], name), name).is_complete
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time_limit, "CPU_SECONDS", 0.25)  # a few mutants loop for ever
        made = [(line, define_function(source, name)) for source, line in mutants(SOLUTIONS[name])]
        return [(line, mutant, check_function(mutant, name)) for line, mutant in made]


def is_harmless(name, line, mutant):
    if ASSIGNMENTS[name].record_task(name).by_hand:  # only three digits are asked for
        expected = np.ravel(ASSIGNMENTS[name].load_function(name)()).astype(float)
        third_digits = [10.0 ** (Decimal(value).adjusted() - 2) for value in expected]
        return all(np.abs(np.ravel(mutant()).astype(float) - expected) < third_digits)
    return any(
        re.search(patterns[name], line) for patterns in HARMLESS.values() if name in patterns
    )


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_mutant_that_changes_the_meaning_fails(name):
    survivors = [
        (line, mutant) for line, mutant, result in check_mutants(name) if result.is_complete
    ]
    assert len(survivors) < len(check_mutants(name))
    assert [line for line, mutant in survivors if not is_harmless(name, line, mutant)] == []


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_mutant_is_accused_only_of_a_mistake_that_it_makes(name):
    """It must also behave like that mistake on inputs that the check did not use."""
    for record in (ASSIGNMENTS[name].record_task(name, seed) for seed in (7, 8, 9)):
        for line, mutant, result in check_mutants(name):
            named = [each for each in record.load_mistakes() if each.message in str(result)]
            if not named:
                continue
            matches = {}  # by mistake and variant
            for index, call in enumerate(run_cases(mutant, record.cases)):
                trial, variant = (
                    Trial(record, index, call),
                    record.get_variant(record.cases[index], {}),
                )
                for mistake in named:
                    is_same = call.error_status or trial.matches(
                        Trial(record, index, mistake.calls[index])
                    )
                    matches.setdefault(mistake.message, {}).setdefault(variant, []).append(is_same)
            for message, variants in matches.items():
                assert any(map(all, variants.values())), (line, message)


if __name__ == "__main__":
    results = [result for name in ASSIGNMENTS for *_, result in check_mutants(name)]
    failed_count = sum(not result.is_complete for result in results)
    named_count = sum("Likely mistake" in str(result) for result in results)
    print(f"{len(results)} mutants, {failed_count} fail, {named_count} with a named mistake")
