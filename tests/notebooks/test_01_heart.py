"""Notebook 1: its values, what follows from an edit, and its findings on other data."""

import functools
import re

import numpy as np
import pandas as pd
import pytest
import scipy.io
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error

import helpers
from coursework.errors import UserError
from coursework.notebook import get_code_sources
from tests.support.in_process import (
    assert_output_contains,
    find_uncovered_branches,
    run_notebook,
    run_scikit_learn_block,
)
from tests.support.notebooks import build_practice_copy, get_solutions

pytestmark = pytest.mark.slow
FEATURES = list(helpers.load_heart().columns[:-1])
EXPLORER = "explore_threshold(\n"
FEW_SPLITS = {"200 if len(t) < 2000 else 10": "5"}


def create_heart_table(**columns):
    return helpers.load_heart().assign(**columns)


def create_random_patients(seed, row_count=150):
    rng = np.random.default_rng(seed)
    columns = helpers.load_heart().dropna().items()
    return pd.DataFrame({name: rng.choice(values, row_count) for name, values in columns})


def create_pressure_table():
    """The label depends on the first feature alone, and `fbs` equals `sex`."""
    table = create_random_patients(1)
    noise = np.random.default_rng(1).normal(0, 5, len(table))
    return table.assign(fbs=table.sex, target=(table.trestbps + noise > 130).astype(int))


def create_additive_table():
    table = create_random_patients(0, 5000)[FEATURES]
    return table.assign(target=(helpers.standardise(table, table).sum(axis=1) > 0).astype(int))


def create_duplicated_table():
    """Like a popular copy: 1,025 rows drawn from 303 patients, with the label reversed."""
    table = create_heart_table(target=lambda table: 1 - table.target)
    return table.sample(1025, replace=True, random_state=0)


# Each scenario's table, and the phrases expected in the output.
SCENARIOS = {
    "duplicates": (
        create_duplicated_table,
        ["runs backwards", "of the 307 test rows", "Always 1 is the stronger baseline"],
    ),
    "empty columns": (
        lambda: create_heart_table(chol=np.nan, thal=np.nan),
        ["No patient has a value for `chol`, `thal`", "`chol`, and the score moves by +0.000"],
    ),
    "pressure": (create_pressure_table, ["they tie", "These two do.", "**first** features help"]),
    "noise": (lambda: create_random_patients(2), ["cannot judge the label", "These two do not"]),
    "additive": (create_additive_table, ["It never rises"]),
    "constant": (
        lambda: create_heart_table(**dict.fromkeys(FEATURES, 0))[:60],
        ["neither curve is lower", "help more on **0%**"],
    ),
    "label as feature": (
        lambda: create_heart_table(cp=lambda table: table.target),
        ["`cp` is best alone", "would miss `cp`"],
    ),
    "twelve rows": (lambda: create_heart_table()[:12], ["**8** training rows", "**4** test rows"]),
}


@pytest.fixture(scope="module")
def default_run(tmp_path_factory):
    return run_notebook(1, tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def run_scenario(tmp_path_factory):
    @functools.cache
    def run(name):
        directory, table = tmp_path_factory.mktemp("run"), SCENARIOS[name][0]()
        return run_notebook(1, directory, FEW_SPLITS, table, rasterise=name == "constant")

    return run


@pytest.fixture
def run_edited(tmp_path):
    def run(edits=None, **settings):
        return run_notebook(1, tmp_path, FEW_SPLITS | (edits or {}), **settings)

    return run


def compute_test_mse(X_train, t_train, X_test, t_test):
    return mean_squared_error(t_test, LinearRegression().fit(X_train, t_train).predict(X_test))


def get_split(run):
    return [run.variables[name] for name in ("X_train", "t_train", "X_test", "t_test")]


def test_bundled_table_shows_the_expected_values(default_run):
    expected = [
        "**303** patients, **139** with t = 1",
        "Missing values: 6",
        "**0.987768**",
        "**212** training rows",
        "**91** test rows",
        f"sex | {35 / 91:.6f} | 3.538462\nfbs | {42 / 91:.6f} | 2.000000",
        f"always 0 | {39 / 91:.6f} | 1.285714",
        "`sex` is the better",
        "By mean cost, best first: always 0, fbs, sex",
        "ones | -0.57833852\ntrestbps | 0.00626504\nchol | 0.00093493",
        "lose to a coin toss",
        "0 | 0.246758 | 0.246758\n1 | 0.267157 | 0.189271\n5 | 0.222266 | 0.111214",
        "9 | 0.161735 | 0.114888\n13 | 0.118507 | 0.118507",
        "**last** features help more",
        "**10/13 ≈ 0.7692**",
    ]
    assert_output_contains(default_run, expected, forbidden=["UCI", "Repeats"])
    assert default_run.variables["best_threshold"] == pytest.approx(0.66, abs=0.03)


def test_scikit_learn_block_gives_the_same_model(default_run):
    variables = run_scikit_learn_block(default_run)
    assert variables["weights"] == pytest.approx(variables["theta"])
    assert variables["mse"] == pytest.approx(variables["order_2_mse"])


def test_experiment_matches_scikit_learn(default_run):
    variables, column = default_run.variables, FEATURES.index("ca")
    gains = [
        compute_test_mse(np.delete(X, column, 1), t, np.delete(X_test, column, 1), t_test)
        - compute_test_mse(X, t, X_test, t_test)
        for X, t, X_test, t_test in variables["splits"][:50]
    ]
    assert variables["gain_last"]["ca"] == pytest.approx(np.mean(gains))


@pytest.mark.parametrize("name", SCENARIOS)
def test_findings_follow_the_table(name, run_scenario):
    assert_output_contains(run_scenario(name), SCENARIOS[name][1])


def test_each_finding_takes_both_branches(default_run, run_scenario):
    assert find_uncovered_branches([default_run, *map(run_scenario, SCENARIOS)]) == []


def test_edited_costs_reach_the_table_the_threshold_and_the_explorer(tmp_path):
    run = run_notebook(1, tmp_path, {"false_alarm=10, miss=3": "false_alarm=1, miss=20"})
    assert_output_contains(run, [f"always 0 | {39 / 91:.6f} | {20 * 39 / 91:.6f}", "**1/21 "])
    assert run.variables["best_threshold"] < 0.3
    assert "mean cost 8.571" in run.get_explorer_frame(EXPLORER, order=0)


@pytest.mark.parametrize(
    "edits",
    [
        {"features = [name": 'patients["age²"] = patients["age"] ** 2\nfeatures = [name'},
        {'say(f"**{len(t)}** p': 'X = np.c_[X, X[:, 10] ** 2]\nfeatures += ["age²"]\nsay(f"p'},
    ],
    ids=["table", "matrix"],
)
def test_added_feature_reaches_every_result(edits, run_edited):
    run = run_edited(edits)
    mse = compute_test_mse(*get_split(run))
    assert_output_contains(run, [f"14 | {mse:.6f} | {mse:.6f}", "13 | 0.118507"])
    assert run.get_explorer(EXPLORER).controls["order"].value == 14
    assert run.variables["test_mses"].shape[1] == 15
    assert "age²" in run.variables["gain_last"]


def test_removed_features_reach_every_result(run_edited):
    run = run_edited({'if name != "target"]': 'if name in ("sex", "fbs", "ca")]'})
    mse = compute_test_mse(*get_split(run))
    assert_output_contains(run, [f"3 | {mse:.6f} | {mse:.6f}", "axes: ca against fbs"])


def test_edited_ratio_reaches_every_split(run_edited):
    run = run_edited({"TRAIN_RATIO = 0.7": "TRAIN_RATIO = 0.5"})
    assert_output_contains(run, ["**152** training rows", "**151** test rows"])
    assert {len(split[1]) for split in run.variables["splits"]} == {152}
    assert len(run.variables["own_t_test"]) == 196


def test_edited_threshold_reaches_the_boundary_the_error_and_the_explorer(run_edited):
    run = run_edited({"THRESHOLD = 0.5": "THRESHOLD = 0.35"})
    X_train, t_train, X_test, t_test = get_split(run)
    scores = LinearRegression().fit(X_train[:, :2], t_train).predict(X_test[:, :2])
    error = np.mean((scores > 0.35) != t_test)
    assert_output_contains(run, ["score = 0.35", f"detection error is **{error:.3f}**"])
    assert f"detection error {error:.3f}" in run.get_explorer_frame(EXPLORER, order=2)


def test_edited_predictors_reach_the_finding(run_edited):
    run = run_edited({'for name in ("sex", "fbs")}': 'for name in ("sex", "fbs", "exang")}'})
    expected = ["`exang` is the better", f"{27 / 91:.3f}, against the baseline's {39 / 91:.3f}"]
    assert_output_contains(run, expected)


def test_error_count_reaches_the_baselines(run_edited):
    run = run_edited({"np.mean(t_hat != t)": "np.sum(t_hat != t)"})
    assert_output_contains(run, ["the same answer, has 39.000"], forbidden=["stronger baseline"])


def test_edited_score_moves_the_decision_boundary(run_edited, default_run):
    def get_boundary(run):
        return re.search(r"unlabelled.*\n.*\n.*", run.get_output("draw_boundary(ax"))[0]

    raised_score = run_edited({"return A @ theta": "return A @ theta + 0.1"})
    lowered_threshold = run_edited({"THRESHOLD = 0.5": "THRESHOLD = 0.4"})
    assert get_boundary(raised_score) == get_boundary(lowered_threshold)
    assert get_boundary(raised_score) != get_boundary(default_run)


def test_absolute_error_reaches_the_curves_and_differs_from_the_library(run_edited):
    run = run_edited({"np.mean((t_hat - t) ** 2)": "np.mean(np.abs(t_hat - t))"})
    mean_label = run.variables["t_train"].mean()
    expected = (39 * (1 - mean_label) + 52 * mean_label) / 91
    assert f"0 | {expected:.6f} | {expected:.6f}" in run.text
    assert "**differ**" in run.get_output("library_mse = ")


def test_shuffle_changes_the_split(run_edited):
    run = run_edited(SHUFFLE=True, SEED=5)
    assert_output_contains(run, ["**139** with t = 1"], forbidden=["0.118507"])


def test_columns_setting_maps_other_names(run_edited):
    table = create_heart_table().rename(columns={"chol": "Lipids"})
    run = run_edited(table=table, COLUMNS={"Lipids": "chol"})
    assert_output_contains(run, ["chol | 0.00093493", "The label agrees"])


def test_speed_can_be_measured(run_edited):
    run = run_edited({"MEASURE_SPEED = False": "MEASURE_SPEED = True"})
    assert len(re.findall(r"\d s for 5 splits", run.text)) == 2


def test_default_own_table_is_the_cars(default_run):
    variables = default_run.variables
    assert np.array_equal(variables["own_t"], helpers.load_auto().mpg >= 23)
    assert f"year | {compute_test_mse(*variables['own_split']):.3f}" in default_run.text


def test_own_table_with_text_labels_and_missing_values(run_edited, tmp_path, rng):
    table = pd.DataFrame(rng.normal(size=(100, 2)), columns=["dose", "Age"]).sort_values("dose")
    table["cured"] = np.where(table.dose > 0, "Yes", "no")
    table.iloc[::9, 1] = np.nan
    table.to_csv(tmp_path / "trial.csv", sep=";", decimal=",", index=False)
    run = run_edited(
        {
            "OWN_FILE = None": 'OWN_FILE = "trial.csv"',
            '["acceleration", "horsepower", "weight", "year"]': '["dose", "age"]',
            'OWN_LABEL = "mpg"': 'OWN_LABEL = "cured"',
        }
    )
    X_train, t_train, X_test, t_test = own_split = run.variables["own_split"]
    error = np.mean((LinearRegression().fit(X_train, t_train).predict(X_test) > 0.5) != t_test)
    expected = [
        f"**100** rows, {(table.dose > 0).sum()} with t = 1: cured is yes",
        f"age | {compute_test_mse(*own_split):.3f}",
        f"Model: detection error **{error:.3f}**",
        f"Always 0: detection error **{t_test.mean():.3f}**",
    ]
    assert_output_contains(run, expected)
    assert error < 0.2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"table": create_heart_table(target=0)}, "Every patient has t = 0"),
        ({"table": create_heart_table().sort_values("target")}, "test rows .* Set SHUFFLE = True"),
        ({"table": create_heart_table(target=[1] * 50 + [0] * 253)}, "training rows hold one"),
        (
            {"table": create_heart_table(target=[1] * 2 + [0] * 301), "SHUFFLE": True},
            "one class. Try another SEED",
        ),
        ({"table": create_heart_table()[:3]}, "needs more patients"),
        ({"table": create_heart_table(sex=lambda table: table.sex + 1)}, "sex.* 0 (and|or) 1"),
        ({"SEED": None}, "SEED must be"),
        ({"SEED": -1}, "SEED must be"),
        ({"DATA_FILE": "mistyped.csv"}, "no file .*mistyped.csv"),
        ({"edits": {"TRAIN_RATIO = 0.7": "TRAIN_RATIO = 1"}}, "leaves a set empty"),
        ({"edits": {'if name != "target"]': 'if name < "g"]'}}, "needs the feature sex"),
        ({"edits": {'say(f"**{len(t)}** p': 'X = X[:, 1:]\nsay(f"p'}}, "a name in `features`"),
        ({"edits": {"X[:, :order]])": "X[:, :order], X[:, 0] ** 2])"}}, "must have 3 columns"),
        ({"edits": {"false_alarm=10, miss=3": "false_alarm=0, miss=0"}}, "cost nothing"),
        ({"edits": {"0.80, 0.85, 0.05": "1, 0, 0.05"}}, "SPECIFICITY = 0 .* never negative"),
        ({"edits": {'OWN_LABEL = "mpg"': 'OWN_LABEL = "mgp"'}}, "no column 'mgp'.* mpg"),
    ],
)
def test_unusable_input_stops_with_one_line(arguments, message, run_edited):
    with pytest.raises(UserError, match=message) as error:
        run_edited(**arguments)
    assert len(error.value._render_traceback_()) == 1


def test_practice_copy_does_not_show_the_lines_of_task_8():
    code = "".join(get_code_sources(build_practice_copy(1)))
    pattern = r"\w+\(design_matrix\(X_(?:train|test)"
    assert len(re.findall(pattern, get_solutions(1)["mse_vs_order"])) == 2
    assert re.findall(pattern, code) == []


def test_course_file_shows_its_own_values(course_files, run_edited):
    expected = [
        f"sex | {54 / 91:.6f} | 4.241758\nfbs | {47 / 91:.6f} | 2.087912",
        "`fbs` is the better",
        "trestbps | -0.00474518\nchol | -0.00084937",
        "1 | 0.248357 | 0.185769\n5 | 0.223609 | 0.167622\n9 | 0.181032 | 0.135990",
        "13 | 0.141614",
        "opposite label | 303\nrepeated rows | 1\nUCI patients left out | 1",
        "The label runs backwards",
    ]
    run = run_edited(DATA_FILE=course_files / "dataset_heart_attack.mat")
    assert_output_contains(run, expected, forbidden=["moves by +", "coin toss"])


def test_other_course_files(course_files, run_edited):
    with pytest.raises(UserError, match=r"test rows hold one class.*SHUFFLE = True"):
        run_edited(DATA_FILE=course_files / "heart.csv")
    shuffled = run_edited(DATA_FILE=course_files / "heart.csv", SHUFFLE=True)
    assert_output_contains(shuffled, ["backwards"])
    original = run_edited(DATA_FILE=course_files / "processed.cleveland.data")
    assert_output_contains(original, ["13 | 0.118507", "The label agrees"])


def test_matlab_file_with_reversed_unsigned_labels(run_edited, tmp_path):
    """In an unsigned byte, 0 − 1 is 255."""
    table = helpers.load_heart().dropna()
    X, t = table[FEATURES].to_numpy(), 1 - table[["target"]].to_numpy("uint8")
    scipy.io.savemat(tmp_path / "heart.mat", {"X": X, "t": t})
    mse = compute_test_mse(X[-208:], t[-208:], X[:-208], t[:-208])
    expected = [f"13 | {mse:.6f}", "runs backwards", "left out | 6"]
    assert_output_contains(run_edited(DATA_FILE="heart.mat"), expected, ["moves by +"])
