"""Notebook 2's values, and its behaviour under other data, settings and edits."""

import functools
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss

import helpers
from coursework.errors import UserError
from tests.support.in_process import (
    assert_output_contains,
    find_uncovered_branches,
    run_notebook,
    run_scikit_learn_block,
)

pytestmark = pytest.mark.slow
CARS = helpers.load_auto()
EXPLORER = "explore_descent(A"
# Most cases need only the notebook's logic, which fewer steps exercise equally.
FEWER_STEPS = {"= 1, 100, 1000": "= 1, 20, 60"}

# Name: (table, settings, expected phrases)
SCENARIOS = {
    "nll": (None, {"OBJECTIVE": "nll", "BIRTHDAY": "0216"}, ["training NLL | test MSE"]),
    "leap day, renamed column": (
        CARS.rename(columns={"year": "Jahr"}),
        {"BIRTHDAY": 229, "COLUMNS": {"Jahr": "year"}},
        [],
    ),
    "litres": (CARS.assign(mpg=235 / CARS.mpg * 1.3), {}, ["no lighter"]),
    "separable": (CARS.assign(mpg=np.where(CARS.weight < 2800, 30, 15)), {"OBJECTIVE": "nll"}, []),
    "repeats": (pd.concat([CARS[::6]] * 3), {}, ["Repeats across the split"]),
    "few": (CARS[::21].assign(origin=1), {"BIRTHDAY": "0101"}, []),
    "every fifth": (CARS.assign(mpg=np.where(np.arange(392) % 5, 15, 30)), {}, []),
    "by origin": (CARS.assign(mpg=np.where(CARS.origin == 1, 15, 30)), {}, ["**100.0%**"]),
}


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return run_notebook(2, tmp_path_factory.mktemp("baseline"))


@pytest.fixture(scope="module")
def run_edited(tmp_path_factory):
    def run(edits=None, table=None, **settings):
        directory = tmp_path_factory.mktemp("edited")
        return run_notebook(2, directory, FEWER_STEPS | (edits or {}), table, **settings)

    return run


@pytest.fixture(scope="module")
def get_scenario(run_edited):
    @functools.cache
    def run_scenario(name):
        if name == "overshooting":
            return run_edited({"= 1, 100, 1000": "= 30, 20, 60"}, OBJECTIVE="nll")
        table, settings, _ = SCENARIOS[name]
        return run_edited(table=table, **settings)

    return run_scenario


@pytest.mark.parametrize(
    ("objective", "minimum", "expected", "tolerance"),
    [
        ("nll", 0.196083, [-1.234476, -1.624691, -3.912766, 1.685911, 0.506233, 0.252512], 1e-6),
        ("mse", 0.060155, [-1.302, -1.397, -4.303, 1.623, 0.621, 0.350], 1e-3),
    ],
)
def test_page_functions_reach_the_known_minimum(objective, minimum, expected, tolerance, baseline):
    page = baseline.variables
    A = page["prepare_rows"](page["X"], page["X"])
    rate = {"nll": 5, "mse": 20}[objective]
    weights, losses = page["descend"](A, page["high"], np.zeros(6), rate, 4000, objective)
    assert weights == approx(expected, abs=tolerance)
    assert losses[-1] == approx(minimum, abs=1e-6)


def test_bundled_results(baseline):
    page = baseline.variables
    phrases = [
        "**196** cars are high, with at least 23",
        "(0.25, 0.5)",
        "close together",
        "most on `weight`",
    ]
    assert_output_contains(baseline, phrases)
    assert page["rule_table"].loc[(0.001, 0.01), "stops at"] == 10
    assert 0.044 < page["step_table"].loc[(1, 1000), "test MSE"] < 0.112
    assert len(page["start_errors"]) == 100
    assert "when the split varies" in baseline.text
    assert 0.69 < np.abs(page["starts"]).max() <= 0.7
    assert "True" in baseline.get_output("jump_table = ")


def test_best_of_four_keeps_the_lowest_training_loss_of_each_group(baseline):
    page = baseline.variables
    runs = pd.DataFrame({"loss": page["start_losses"], "error": page["start_errors"]})
    best_indices = runs.groupby(runs.index // 4)["loss"].idxmin()
    assert page["best_errors"] == runs["error"][best_indices].tolist()
    best_losses = page["best_step_table"]["training MSE"]
    assert len(best_losses) == 6
    assert (best_losses < page["step_table"]["training MSE"][best_losses.index]).all()


def test_equal_step_counts_give_no_duplicate_rows(run_edited):
    run = run_edited({"= 1, 100, 1000": "= 1, 30, 30"})
    assert run.variables["step_table"].loc[1].index.tolist() == [10, 30]


def test_nll_stays_finite_where_the_sigmoid_rounds_to_one(baseline):
    assert baseline.variables["logistic_nll"](np.eye(1), np.zeros(1), np.array([800.0])) == 800


def test_accuracy_and_decision_boundary_match_scikit_learn(run_edited):
    run = run_edited({"= 1, 100, 1000": "= 3, 20, 1500"}, OBJECTIVE="nll")
    page = run.variables
    train, test, y, y_test = page["train"], page["test"], page["y"], page["y_test"]
    points = CARS[["weight", "year"]].to_numpy()
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(points[train], y)
    assert page["predict_probability"](points) == approx(
        model.predict_proba(points)[:, 1], abs=1e-4
    )
    majority = np.bincount(y_test).max() / len(y_test)
    expected = f"**{model.score(points[test], y_test):.1%}**, against a baseline of {majority:.1%}"
    assert expected in run.get_output("draw_shade(ax")

    p, p_test = (helpers.sigmoid(page[name] @ page["fitted"]) for name in ("A", "A_test"))
    row = page["evaluate_weights"](page["fitted"])
    assert list(row.values()) == approx([log_loss(y, p), brier_score_loss(y_test, p_test)])


@pytest.mark.parametrize("objective", ["mse", "nll"])
def test_paths_crawl_settle_and_overshoot(objective, baseline, get_scenario):
    page = (baseline if objective == "mse" else get_scenario("nll")).variables
    paths = [page["trace_path"](rate) for rate in page["path_rates"]]
    small, good, large = (
        np.array([page["compute_loss"](page["A_pair"], page["y"], b, objective) for b in path])
        / page["surface"].min()
        for path in paths
    )
    assert (np.diff(small) < 0).all() and small[-1] > 1.1
    assert good[-1] < 1.01
    assert (np.diff(large[10:]) > 0.01).any()


def test_passes_over_repeated_rows_equal_repeated_passes(baseline):
    page = baseline.variables
    A, y = page["A"], page["y"]
    for update, rate in [("every car, η/n", 1 / len(y)), ("every car, η", 1)]:
        weights = page["starts"][0]
        for row, label in [*zip(A, y, strict=True)] * 3:
            p = 1 / (1 + np.exp(-row @ weights))
            weights = weights + rate * 2 * (label - p) * p * (1 - p) * row
        expected = brier_score_loss(y, helpers.sigmoid(A @ weights))
        assert page["pass_table"].loc[(update, 3), "training MSE"] == approx(expected)


def test_derived_gradients_match_finite_differences(baseline):
    gradients = baseline.variables["gradients"]
    for objective in ("mse", "nll"):
        assert gradients[objective, "derived"] == approx(gradients[objective, "measured"])


def test_scikit_learn_block_finds_the_weights_of_a_long_descent(baseline):
    page, block = baseline.variables, run_scikit_learn_block(baseline)
    weights, _ = page["descend"](page["A"], page["y"], np.zeros(6), 3, 20_000, "nll")
    assert block["weights"] == approx(weights, rel=1e-5)
    expected_mse = page["logistic_mse"](page["A_test"], page["y_test"], weights)
    assert block["mse"] == approx(expected_mse, rel=1e-5)


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario_runs_to_the_end(name, get_scenario):
    run = get_scenario(name)
    assert_output_contains(run, ["Wrote ", *SCENARIOS[name][2]])
    for row in run.outputs[max(i for i, out in run.outputs.items() if "diverged" in "".join(out))]:
        for before, after, diverged in re.findall(r"(\S+) \| (\S+) \| (True|False)", row):
            assert before == after or str(float(after) > float(before)) == diverged


def test_each_finding_is_seen_true_and_false(baseline, get_scenario):
    runs = [baseline, *map(get_scenario, [*SCENARIOS, "overshooting"])]
    assert find_uncovered_branches(runs) == []


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (CARS.assign(mpg=CARS.mpg * 0.425), {}, "one side of 23 miles per gallon"),
        (CARS.assign(mpg=[30] + [15] * 391), {}, "half holds one class"),
        (None, {"BIRTHDAY": "1345"}, "month and a day"),
        (None, {"BIRTHDAY": None}, "month and a day"),
        (None, {"OBJECTIVE": "MSE"}, "OBJECTIVE must be"),
        (None, {"DATA_FILE": "mistyped.csv"}, "no file .*mistyped.csv"),
    ],
)
def test_unusable_input_stops_with_one_line(table, settings, message, tmp_path):
    with pytest.raises(UserError, match=message) as error:
        run_notebook(2, tmp_path, table=table, **settings)
    assert len(error.value._render_traceback_()) == 1 and not list(tmp_path.glob("*.pdf"))


def test_course_file(course_files, run_edited):
    run = run_edited(DATA_FILE=course_files / "Auto.data", BIRTHDAY="1231")
    assert_output_contains(run, ["**392** cars. Dropped for a missing value: 5."])


def test_tenth_of_the_step_equals_a_tenth_of_the_rate(baseline, run_edited):
    run = run_edited({"rate / len(y) * (A.T": "rate / 10 / len(y) * (A.T"})
    frame = run.get_explorer_frame(EXPLORER, rate=1, steps=30)
    assert frame == baseline.get_explorer_frame(EXPLORER, rate=0.1, steps=30)
    gradients = run.variables["gradients"]
    assert 10 * gradients["mse", "derived"] == approx(gradients["mse", "measured"])
    assert "✗ Our losses and the library's" in run.text


def test_ten_times_the_tolerance_reaches_every_use_of_the_rule(baseline, run_edited):
    run = run_edited({"tolerance=0.01": "tolerance=0.1"})
    stops = run.variables["rule_table"].loc[1, "stops at"]
    assert stops.index[0] == 0.1
    assert stops[0.1] < baseline.variables["rule_table"].loc[(1, 0.01), "stops at"]
    assert run.variables["start_errors"].mean() > baseline.variables["start_errors"].mean() + 0.005


def test_window_of_should_stop_is_followed(run_edited):
    run = run_edited({"window=10": "window=25"})
    assert run.variables["rule_table"].loc[(0.001, 0.01), "stops at"] == 25


def test_rate_decay_in_descend_reaches_the_explorer(run_edited):
    loop = "_ in range(steps):\n        weights = gradient_step(A, y, weights, rate,"
    decay = "t in range(steps):\n        weights = gradient_step(A, y, weights, rate / (1 + t),"
    run = run_edited({loop: decay})
    training, test = run.variables["step_table"].loc[1, 10]
    assert f"training {training:.3f}, test {test:.3f}" in run.get_explorer_frame(EXPLORER, steps=10)


def test_added_feature_and_other_label_cut(run_edited):
    run = run_edited({'"weight", "year"]]': '"year", "acceleration"]]', "MPG = 23": "MPG = 30"})
    phrases = [
        "horsepower | year | acceleration",
        f"**{(CARS.mpg >= 30).sum()}** cars are high, with at least 30",
    ]
    assert_output_contains(run, phrases)


def test_own_table_with_text_labels_and_a_missing_value(run_edited, tmp_path, rng):
    table = pd.DataFrame({"dose": rng.normal(500, 100, 200), "noise": rng.normal(size=200)})
    table["cured"] = np.where(table["dose"] > 500, "yes", "no")
    table.loc[0, "noise"] = np.nan
    table.to_csv(tmp_path / "trial.csv", sep=";", index=False)
    edits = {
        "OWN_FILE = None": f"OWN_FILE = {str(tmp_path / 'trial.csv')!r}",
        '["age", "sex", "thalach", "exang", "oldpeak", "ca"]': '["dose", "noise"]',
        '"target"': '"cured"',
    }
    run = run_edited(edits)
    _, dose, noise = run.variables["own_weights"]
    assert dose > 5 * abs(noise)
    assert float(re.search(r"\*\*(.*)%\*\*", run.get_output("own_weights, own_losses"))[1]) > 90


def test_progress_bar_appears_only_on_a_large_table(baseline, capsys, monkeypatch):
    assert list(baseline.variables["show_progress"](range(3))) == [0, 1, 2]
    assert capsys.readouterr().err == ""
    monkeypatch.setitem(baseline.variables, "cars", pd.concat([CARS] * 100))
    list(baseline.variables["show_progress"](range(3)))
    assert "0/3" in capsys.readouterr().err
