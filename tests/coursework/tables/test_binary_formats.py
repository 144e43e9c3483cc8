"""MATLAB files and workbooks load to the same values as a text table."""

import datetime
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.io

from coursework.tables.reader import read_table
from helpers.datasets import load_auto, load_curve, load_heart, load_red_blue, load_subjects
from tests.support.table_files import LOADERS, assert_tables_equal, read_bundled, write_file


def save_with_matio(path, variables, version="v7.3"):
    with pd.option_context("future.infer_string", pd.get_option("future.infer_string")):
        matio = pytest.importorskip("matio")
    matio.save_to_mat(str(path), variables, version=version)


@pytest.fixture
def hide_matio(monkeypatch):
    return lambda: monkeypatch.setitem(sys.modules, "matio", None)


MATLAB_WRITERS = {
    "v5": scipy.io.savemat,
    "v7": lambda path, variables: scipy.io.savemat(path, variables, do_compression=True),
    "v7.3": save_with_matio,
}


def build_matlab_variables(name):
    if name == "heart":
        heart = load_heart()
        variables = {"X": heart.iloc[:, :13], "t": heart[["target"]].astype("uint8")}
    elif name == "red_blue":
        variables = dict(zip(["training_set", "test_set"], load_red_blue(), strict=True))
    else:
        columns = [part[[column]] for part in load_curve() for column in "xy"]
        variables = dict(zip("X y Xval yval Xtest ytest".split(), columns, strict=True))
    return {variable: table.to_numpy() for variable, table in variables.items()}


@pytest.mark.parametrize("version", MATLAB_WRITERS)
@pytest.mark.parametrize("name", ["heart", "red_blue", "curve"])
def test_matlab_versions(name, version, tmp_path):
    path = tmp_path / "mine.mat"
    MATLAB_WRITERS[version](path, build_matlab_variables(name))
    assert_tables_equal(LOADERS[name](path), LOADERS[name]())
    for other in LOADERS.keys() - {name}:
        with pytest.raises(ValueError, match=r"missing: .*Found: .*columns="):
            LOADERS[other](path)
    for cut in (60, 200, -20):
        with pytest.raises(ValueError, match=r"^cut\.mat: .*(cut-off|missing)"):
            LOADERS[name](write_file(tmp_path, path.read_bytes()[:cut], "cut.mat"))


@pytest.mark.parametrize(("version", "with_matio"), [("v7", True), ("v7.3", True), ("v7", False)])
def test_a_string_array_of_titles_and_uint8_labels(version, with_matio, hide_matio, tmp_path):
    heart, path = load_heart(), tmp_path / "mine.mat"
    titles = "cp sex age thall caa slp oldpeak exng thalachh restecg fbs chol trtbps".split()
    variables = build_matlab_variables("heart")
    variables |= {"X": variables["X"][:, ::-1], "x_titles": np.array([titles], dtype="T")}
    save_with_matio(path, variables, version)
    if not with_matio:
        hide_matio()
    assert_tables_equal(load_heart(path), heart)
    assert (load_heart(path)["target"] - 1).min() == -1


@pytest.mark.parametrize(
    ("version", "variables"),
    [
        ("v7.3", {"text": np.ones((2, 1))}),
        ("v7", {"text": np.array([["hi"] * 13], dtype="T")}),
        ("v7", {"flats": pd.DataFrame({"area": [51.0, 64.0]})}),
    ],
)
def test_matio_only_formats_are_refused_without_it(version, variables, hide_matio, tmp_path):
    save_with_matio(tmp_path / "mine.mat", variables, version)
    hide_matio()
    with pytest.raises(ValueError, match=r"^mine\.mat: .*mat-io; save it again with `save -v7`"):
        read_table(tmp_path / "mine.mat")


def test_the_courses_files_load_with_scipy_alone(course_files, hide_matio):
    hide_matio()
    course = load_heart(course_files / "dataset_heart_attack.mat").to_numpy().tolist()
    assert sorted(course) == sorted(load_heart(course_files / "heart.csv").to_numpy().tolist())
    assert [len(part) for part in load_curve(course_files / "ex5data1.mat")] == [12, 21, 21]


def test_vectors_and_cell_arrays_are_columns(tmp_path):
    cars, path = load_auto(), tmp_path / "mine.mat"
    variables = {name.upper(): column.to_numpy() for name, column in cars.items()}
    scipy.io.savemat(path, variables | {"settings": {"a": 1}, "other": np.ones((3, 3))})
    assert_tables_equal(load_auto(path), cars)
    assert read_table(path, ["other3", "other1"]).to_numpy().tolist() == [[1, 1]] * 3
    texts = np.array(["hi there", "", "bye"], dtype=object)
    scipy.io.savemat(path, {"text": texts[:, None], "label": [1.0, 0.0, 1.0]})
    assert load_subjects(path).to_dict("list") == {"text": list(texts), "label": ["1", "0", "1"]}


def test_a_matlab_table(tmp_path):
    flats = pd.DataFrame({"area": [51.0, 64.0], "price": [88.0, 120.0]})
    save_with_matio(tmp_path / "mine.mat", {"flats": flats}, "v7")
    assert_tables_equal(read_table(tmp_path / "mine.mat", ["area", "price"]), flats)


@pytest.mark.parametrize(
    ("name", "variables", "cause"),
    [
        ("heart", {"X": np.ones((4, 13)), "y": np.ones(4)}, "missing: t. Found: X, y"),
        ("heart", {"X": np.ones((4, 12)), "t": np.ones(4)}, "X and t should hold 14 columns"),
        ("heart", {"X": np.ones((4, 13)), "t": np.ones(5)}, "same length"),
        ("heart", {"X": np.ones((4, 13)) * 1j, "t": np.ones(4)}, "of real numbers"),
        ("subjects", {"text": np.ones((0, 1)), "label": np.ones((0, 1))}, "no rows"),
        ("subjects", {"text": ["ab", "cd"], "label": [1, np.nan]}, "row 2.* a missing value"),
    ],
)
def test_a_bad_matlab_file_names_itself_and_the_cause(name, variables, cause, tmp_path):
    scipy.io.savemat(tmp_path / "mine.mat", variables)
    with pytest.raises(ValueError, match=rf"^mine\.mat: .*{cause}"):
        LOADERS[name](tmp_path / "mine.mat")


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
@pytest.mark.parametrize("name", ["heart", "auto", "curve", "subjects"])
def test_a_workbook_with_a_title_a_margin_and_empty_rows(name, suffix, tmp_path):
    pytest.importorskip("odf" if suffix == "ods" else "openpyxl")
    table, path = read_bundled(name)[:54], tmp_path / f"mine.{suffix}"
    rows = [["My data, as of May"], [], list(table), *table.to_numpy().tolist()]
    rows.insert(9, [])
    rows = [row + [None] * (table.shape[1] - len(row)) for row in rows]
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Read me"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.DataFrame(rows).to_excel(book, sheet_name="Data", header=False, index=False, startcol=2)
    whole = LOADERS[name]()
    assert_tables_equal(LOADERS[name](path), whole if name == "curve" else whole[:54])


def test_workbook_cells_keep_their_types(tmp_path):
    day, path = datetime.date(2022, 3, 5), tmp_path / "mine.xlsx"
    table = pd.DataFrame({"a;b": [875, 1.125], "day": day, "note": ['x, "y"\nz', "NA"]})
    table.to_excel(path, index=False, startrow=3)
    assert_tables_equal(read_table(path), table.assign(day="2022-03-05 00:00:00"))
    with pytest.raises(ValueError, match="row 5, column 'day'"):
        read_table(path, "day")


@pytest.mark.parametrize("with_matio", [True, False])
def test_the_size_limit_counts_what_is_unpacked(with_matio, hide_matio, tmp_path, monkeypatch):
    if not with_matio:
        hide_matio()
    monkeypatch.setattr("coursework.tables.reader.MAX_BYTES", 100_000)
    MATLAB_WRITERS["v7"](tmp_path / "packed.mat", {"X": np.zeros((1000, 100))})
    pd.DataFrame(np.zeros((1000, 10))).to_excel(tmp_path / "packed.xlsx")
    for name in ("packed.mat", "packed.xlsx"):
        assert (tmp_path / name).stat().st_size < 100_000
        with pytest.raises(
            ValueError, match=r"^packed\.\w+: the limit is 0\.1 MB, packed or unpacked"
        ):
            read_table(tmp_path / name)


@pytest.mark.slow
def test_reading_a_matlab_file_changes_no_pandas_option(tmp_path):
    scipy.io.savemat(tmp_path / "mine.mat", {"x": [1.0, 2.0]})
    code = """
import sys, pandas
from coursework.tables.reader import read_table
pandas.options.future.infer_string = False
read_table(sys.argv[1])
print(pandas.options.future.infer_string)
"""
    command = [sys.executable, "-c", code, tmp_path / "mine.mat"]
    assert subprocess.check_output(command, text=True).strip() == "False"
