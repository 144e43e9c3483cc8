"""The PDF reports of notebooks 2 and 3, from a student's own files and settings."""

import numpy as np
import pytest
import scipy.io
from pypdf import PdfReader

import helpers
from coursework.execution import execute_notebook
from tests.notebooks.test_02_gradient_descent import FEWER_STEPS
from tests.support.in_process import assert_output_contains, run_notebook
from tests.support.notebooks import (
    apply_edits,
    apply_settings,
    build_practice_copy,
    fill_in_answers,
    get_solutions,
    join_outputs,
)

pytestmark = pytest.mark.slow
OWN_DISCUSSION = {"Sample discussion: replace it with your own.": "My own words."}


def read_pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


@pytest.mark.parametrize("objective", ["mse", "nll"])
def test_report_on_cars_with_missing_values(objective, tmp_path):
    cars = helpers.load_auto()
    cars.loc[[3, 30, 300], "horsepower"] = np.nan
    cars.to_csv(tmp_path / "cars.data", sep=" ", na_rep="?", index=False)
    settings = {"DATA_FILE": "cars.data", "BIRTHDAY": "1231", "OBJECTIVE": objective, "NAME": "Ada"}
    run = run_notebook(2, tmp_path, FEWER_STEPS | OWN_DISCUSSION, rasterise=True, **settings)
    assert_output_contains(run, ["**389** cars. Dropped for a missing value: 3."])

    report = read_pdf_text(tmp_path / "report.pdf")
    tables = ["step_table", "rule_table", "best_step_table", "best_rule_table", "pass_table"]
    errors = [f"{error:.4f}" for name in tables for error in run.variables[name]["test MSE"]]
    expected = ["seed 1231", f"training {objective.upper()}", "accuracy", "My own words", *errors]
    assert [phrase for phrase in expected if phrase not in report] == []
    assert "DRAFT" not in report


@pytest.mark.parametrize("test_count", [200, 400])
def test_one_page_report_on_a_matlab_file(test_count, tmp_path, rng):
    labels = rng.integers(0, 2, 2000 + test_count)
    rows = np.column_stack([50 * rng.normal(labels[:, None], size=(len(labels), 2)), labels])
    sets = {"training_set": rows[:2000], "test_set": rows[2000:]}
    scipy.io.savemat(tmp_path / "dataset.mat", sets)
    A = np.insert(rows[:, :2], 0, 1, axis=1)
    beta, (rss,), *_ = np.linalg.lstsq(A[:2000], labels[:2000])
    error = np.mean((A[2000:] @ beta >= 0.5) != labels[2000:])

    run = run_notebook(3, tmp_path, rasterise=True, DATA_FILE="dataset.mat", NAME="Ada")
    assert_output_contains(run, [f"**{rss:.2f}**", f"Err = **{error:.3f}**"])
    (page,) = PdfReader(tmp_path / "red_blue_report.pdf").pages
    assert len(page.images) == 2
    report = read_pdf_text(tmp_path / "red_blue_report.pdf")
    assert f"RSS = {rss:.2f}" in report and f"{error:.3f} on {test_count} test" in report
    assert "DRAFT. Still missing: your discussion." in report


def test_sample_discussion_of_notebook_2_is_a_draft_despite_a_name(tmp_path):
    run_notebook(2, tmp_path, FEWER_STEPS, NAME="Ada", BIRTHDAY="1231")
    assert "DRAFT. Still missing: your discussion." in read_pdf_text(tmp_path / "report.pdf")


@pytest.mark.parametrize(
    ("objective", "skipped"),
    [("mse", []), ("nll", ["should_stop", "descend_until", "best_start", "row_by_row_pass"])],
)
@pytest.mark.usefixtures("forked_kernels")
def test_practice_copy_reaches_its_report_with_one_objective(objective, skipped, tmp_path):
    slope = {"mse": "2 * (y - p) * p * (1 - p)", "nll": "(y - p)"}[objective]
    answers = get_solutions(2)
    answers["gradient_step"] = (
        'def gradient_step(A, y, weights, rate, objective="mse"):\n'
        "    p = sigmoid(A @ weights)\n"
        f"    return weights + rate * ({slope}) @ A / len(y)"
    )
    notebook = apply_settings(
        fill_in_answers(build_practice_copy(2), answers, skipped), OBJECTIVE=objective
    )
    execute_notebook(apply_edits(notebook, FEWER_STEPS), tmp_path)

    assert f"{11 - len(skipped)} of 11 tasks pass" in join_outputs(notebook)
    assert "nll derived" not in join_outputs(notebook)
    report = read_pdf_text(tmp_path / "practice_report.pdf")
    assert f"training {objective.upper()}" in report and "Many starts" in report
    for heading in "Stopping rules", "Best of four", "An update after every car":
        assert (heading in report) == (not skipped)
