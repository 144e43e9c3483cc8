"""Notebook 3's values, and its behaviour under other data, settings and edits."""

import functools

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression

import helpers
from coursework.errors import UserError
from tests.support.in_process import (
    assert_output_contains,
    find_uncovered_branches,
    run_notebook,
    run_scikit_learn_block,
)

pytestmark = pytest.mark.slow
TRAIN, TEST = helpers.load_red_blue()
POINTS = pd.concat([TRAIN.assign(set="train"), TEST.assign(set="test")], ignore_index=True)
EXPLORER = "explore_line(\n"
QUADRATIC = {"np.ones(len(X)), X]": "np.ones(len(X)), X, X**2]"}


def generate_points(row_count=300, blue_fraction=0.5, separation=(2, 1)):
    rng = np.random.default_rng(0)
    label = (rng.random(row_count) < blue_fraction).astype(int)
    table = pd.DataFrame(rng.normal(label[:, None] * separation), columns=["x1", "x2"])
    return table.assign(label=label, set=np.where(np.arange(row_count) % 4, "train", "test"))


def mirror_points(table):
    """Return points whose two classes both have the mean (0, 0)."""
    return pd.concat([table, table.assign(x1=-table.x1, x2=-table.x2)])


# Name: (arguments of run_notebook, expected phrases)
SCENARIOS = {
    "bundled": ({}, ["3 red and 15 blue", "below the line", "**0.5000**", "agree to 10 digits"]),
    "separable": ({"table": generate_points(300, 0.3, (-20, 0)), "SEED": 3}, ["such a strip"]),
    "timestamps": (
        {"table": POINTS.assign(x1=POINTS.x1 + 1.7e9), "CENTRE": True},
        ["Err = **0.090**"],
    ),
    "huge": (
        {"table": POINTS.assign(x1=POINTS.x1 * 1e8, x2=POINTS.x2 * 1e7), "rasterise": True},
        ["Err = **0.090**"],
    ),
    "tiny": (
        {
            "table": POINTS.assign(x1=POINTS.x1 / 1e5).rename(columns={"label": "Farbe"}),
            "COLUMNS": {"Farbe": "label"},
        },
        ["Err = **0.090**"],
    ),
    "rare": (
        {"table": generate_points(300, 0.07, (0.5, 0)).replace({"label": {0: "red", 1: "Blue"}})},
        ["misses the clouds", "true colour | predicted red | predicted blue"],
    ),
    "few": ({"table": generate_points(12).assign(label=[0, 1, 1] * 4)}, ["which we do not have"]),
    "threshold": ({"edits": {"threshold=0.5": "threshold=0.3"}}, ["score = 0.3"]),
    "comparison": ({"edits": {"scores >= threshold": "scores > threshold + 0.2"}}, ["score = 0.7"]),
    "quadratic": ({"edits": QUADRATIC, "rasterise": True}, ["2000 × 5", "may be a curve"]),
    "one feature": ({"edits": {"(X)), X]": "(X)), X[:, 0]]"}}, ["2000 × 2", "A is not [1, X]"]),
    "product": ({"edits": {"(X)), X]": "(X)), X, X.prod(axis=1)]"}}, ["on its *red* side"]),
}


@pytest.fixture(scope="module")
def get_scenario(tmp_path_factory):
    @functools.cache
    def run_scenario(name):
        return run_notebook(3, tmp_path_factory.mktemp("run"), **SCENARIOS[name][0])

    return run_scenario


def get_points(ax, label):
    (line,) = [line for line in ax.lines if line.get_label().startswith(label)]
    return line.get_xydata()


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario_runs_to_the_end(name, get_scenario):
    assert_output_contains(get_scenario(name), ["(1 page)", *SCENARIOS[name][1]])


def test_each_finding_is_seen_true_and_false(get_scenario):
    assert find_uncovered_branches(list(map(get_scenario, SCENARIOS))) == []


def test_bundled_results_match_the_distribution(get_scenario):
    run = get_scenario("bundled")
    page = run.variables
    assert page["beta"] == approx([0.58, 0.09, -0.16], abs=0.01)
    assert page["fitted_rss"] == approx(178, abs=5) and page["baseline_rss"] == 500
    assert page["line_error"] == approx(0.083, abs=0.002)
    assert page["bayes_error"] == approx(0.061, abs=0.002)
    red, blue = (multivariate_normal(*each).logpdf(page["X"]) for each in helpers.RED_BLUE)
    assert page["compute_log_odds"](page["X"]) == approx(blue - red)
    assert_output_contains(run, ["2000 × 3", "rank is **4**", "90.0°, 90.0°, 90.0°"])
    assert run.get_output("shifts = ").endswith("False | True")


def test_small_pictures_show_both_ranks_and_a_right_angle(get_scenario):
    page = get_scenario("bundled").variables
    assert page["ranks"] == ["rank 1", "rank 2"]
    assert page["projection"] == approx([14 / 5, 7 / 5])


def test_fisher_direction_matches_scikit_learn(get_scenario):
    page = get_scenario("bundled").variables
    expected = LinearDiscriminantAnalysis().fit(page["X"], page["y"]).coef_[0]
    assert page["w"] == approx(expected, rel=1e-3)


@pytest.mark.parametrize("name", ["bundled", "huge", "tiny", "timestamps"])
def test_far_points_move_only_least_squares_in_any_units(name, get_scenario):
    errors = get_scenario(name).variables["far_table"]
    assert errors.to_numpy() == approx(get_scenario("bundled").variables["far_table"].to_numpy())
    least_squares, logistic = errors["after"] - errors["before"]
    assert least_squares > 0.01 and logistic == 0


def test_scikit_learn_block_gives_the_same_values(get_scenario):
    run = get_scenario("bundled")
    block = run_scikit_learn_block(run)
    assert block["weights"] == approx(run.variables["beta"])
    assert block["error"] == approx(run.variables["err"])


@pytest.mark.parametrize(("name", "threshold"), [("threshold", 0.3), ("comparison", 0.7)])
def test_drawn_boundaries_follow_classify(name, threshold, get_scenario):
    run = get_scenario(name)
    model = LinearRegression().fit(run.variables["X"], run.variables["y"])
    test_plot, (explorer_ax,) = run.variables["test_plot"], run.get_explorer(EXPLORER).figure.axes
    for line in get_points(test_plot, "score"), get_points(explorer_ax, "least squares"):
        assert model.predict(line) == approx(threshold, abs=2e-4)
    assert model.predict(get_points(test_plot, "predicted red")).max() < threshold
    assert model.predict(get_points(test_plot, "predicted blue")).min() > threshold


def test_quadratic_features_give_a_curve_and_a_lower_error(get_scenario):
    run = get_scenario("quadratic")
    X, y = run.variables["X"], run.variables["y"]
    model = LinearRegression().fit(np.c_[X, X**2], y)
    for ax in run.variables["test_plot"], run.get_explorer(EXPLORER).figure.axes[0]:
        (path,) = ax.collections[0].get_paths()
        assert model.predict(np.c_[path.vertices, path.vertices**2]) == approx(0.5, abs=1e-3)
    assert run.variables["line_error"] < get_scenario("bundled").variables["line_error"]
    ratios = run.variables["beta"][1:] / run.variables["w"]
    assert ratios == approx(ratios[0])


def test_penalty_in_normal_equations_reaches_every_fit(tmp_path, get_scenario):
    run = run_notebook(3, tmp_path, {"solve(A.T @ A,": "solve(A.T @ A + 500 * np.eye(A.shape[1]),"})
    baseline = get_scenario("bundled")
    assert "90.0°" not in run.text and "✗ The normal equations and QR" in run.text
    for fragment in EXPLORER, "far_table = ", "fractions = ":
        assert run.get_output(fragment) != baseline.get_output(fragment)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"table": POINTS.assign(x1=POINTS.x1 + 1.7e9)}, "Set CENTRE = True"),
        ({"table": POINTS.assign(x2=0.1)}, "x2 is the same for every"),
        ({"table": POINTS.assign(x2=1 - 3 * POINTS.x1)}, "lie on one line"),
        ({"table": POINTS.assign(x2=POINTS.label)}, "gives every label exactly"),
        ({"table": POINTS.assign(label=1)}, "one colour"),
        ({"table": mirror_points(POINTS)}, "share a mean"),
        ({"SEED": None}, "SEED must be"),
        ({"SEED": -1}, "SEED must be"),
        ({"DATA_FILE": "mistyped.csv"}, "no file .*mistyped.csv"),
        ({"edits": {"(X)), X]": "(X)), X, 2 * X]"}}, "redundant column"),
        ({"edits": {"np.column_stack([np.ones(len(X)), X])": "X"}}, "must be all ones"),
        ({"edits": {"threshold=0.5": "threshold=5"}}, "threshold from -1 to 2"),
        ({"edits": {"np.mean(np.abs(z -": "np.sum(np.abs(z -"}}, "must return a fraction"),
    ],
)
def test_unusable_input_stops_with_one_line(arguments, message, tmp_path):
    with pytest.raises(UserError, match=message) as error:
        run_notebook(3, tmp_path, **arguments)
    assert len(error.value._render_traceback_()) == 1 and not list(tmp_path.glob("*.pdf"))
