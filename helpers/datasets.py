"""Load each assignment's data: the bundled table, or the same columns from your own file.

Every loader takes the same arguments:
    path: A text table, workbook, ARFF or MATLAB file. By default, the bundled table.
    encoding: The encoding of a text file. By default it is detected.
    columns: Other column names in the file, as {"name in the file": "name that we use"}.
"""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from coursework.errors import UserError
from coursework.tables.cells import select_words
from coursework.tables.columns import require_values
from coursework.tables.reader import open_table
from coursework.tables.schema import MISSING_MARKERS, Table, TableSchema

_PACKAGE = Path(__file__).resolve().parent  # contains data/ when installed; beside it in a checkout
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"
MAX_LABELS = 100
UCI_MISSING_VALUE = -9
RENAME_ADVICE = (
    "To use a column of the file, pass columns={mapping}, "
    "or set COLUMNS = {mapping} in the notebook's settings"
)
BOOLEAN_CODES = {"yes": 1, "no": 0, "true": 1, "false": 0}

HEART_FEATURES = "trestbps chol fbs restecg thalach exang oldpeak slope ca thal age sex cp".split()
HEART = TableSchema(
    columns=[*HEART_FEATURES, "target"],
    order=["age", "sex", "cp", *HEART_FEATURES[:10], "target"],
    aliases={
        "trestbps": ["trtbps", "rest bp", "resting bp", "resting blood pressure"],
        "chol": ["cholesterol", "serum cholesterol"],
        "fbs": ["fasting bs", "fasting blood sugar"],
        "restecg": ["rest ecg", "resting ecg"],
        "thalach": ["thalachh", "thalch", "max hr", "max heart rate"],
        "exang": ["exng", "exercise angina"],
        "oldpeak": ["old peak", "st depression"],
        "slope": ["slp", "st slope"],
        "ca": ["caa"],
        "thal": ["thall"],
        "cp": ["chest pain", "chest pain type"],
        "target": ["output", "num", "t", "condition", "ahd"],
    },
    weak_aliases={"sex": ["gender"], "target": ["class", "label", "disease", "heart disease"]},
    codes={
        "cp": {"typical": 1, "nontypical": 2, "nonanginal": 3, "asymptomatic": 4},
        "thal": {"normal": 3, "fixed": 6, "reversable": 7},
        "target": BOOLEAN_CODES,
    },
    matlab_parts={"all": ["X", "t"]},
    matlab_headings="x_titles",
)
HEART_RANGES = {"age": (1, 120), "sex": (0, 1), "cp": (0, 4), "fbs": (-9, 1), "exang": (-9, 1)}

AUTO = TableSchema(
    columns=["mpg", "horsepower", "weight", "year", "origin"],
    text=["name"],
    order="mpg cylinders displacement horsepower weight acceleration year origin name".split(),
    aliases={"year": ["model year"], "name": ["car name"]},
    weak_aliases={
        "mpg": ["miles per gallon"],
        "horsepower": ["hp", "horse power"],
        "weight": ["weight lbs", "weight in lbs"],
        "year": ["model", "yr"],  # "model" is the car's name where another column is the year
    },
    codes={"origin": {"usa": 1, "europe": 2, "japan": 3, "us": 1}},
)
AUTO_RANGES = {"cylinders": (2, 16), "weight": (500, 9999), "year": (50, 99)}

RED_BLUE = TableSchema(
    columns=["x1", "x2", "label", "set"],
    text=["set"],
    codes={"label": BOOLEAN_CODES | {"red": 0, "blue": 1}},
    matlab_parts={"train": ["training_set"], "test": ["test_set"]},
    matlab_part_column="set",
)
CURVE = TableSchema(
    columns=["x", "y", "set"],
    text=["set"],
    matlab_parts={"train": ["X", "y"], "validation": ["Xval", "yval"], "test": ["Xtest", "ytest"]},
    matlab_part_column="set",
)
SUBJECTS = TableSchema(
    columns=["text", "label"],
    text=["text", "label"],
    order_by_cardinality=["label", "text"],
    aliases={
        "text": "subject message sms body review tweet sentence v2".split(),
        "label": "class category target sentiment spam v1".split(),
    },
)


def load_heart(
    path: str | Path | None = None,
    encoding: str | None = None,
    columns: dict[str, str] | None = None,
) -> pd.DataFrame:
    """Return the 13 features in the assignment's order, then `target`. Missing values are NaN.

    `columns` maps other names in the file to these, as in {"pulse": "thalach"}.
    """
    with _open_dataset("heart.csv", HEART, path, encoding, columns) as (patients, headings):
        if not headings and not columns:
            _require_uci_order(patients, HEART_RANGES)
        target = patients["target"]
        is_renamed = "target" in (columns or {}).values()
        may_be_graded = not headings or is_renamed or headings["target"].lower() == "num"
        if may_be_graded and target.max() > 1:
            require_values(target, target.isin(range(5)), "a grade from 0 to 4")
            healthy_grade = 1 if set(target) == {1, 2} else 0  # Statlog's coding, or UCI's
            target = target > healthy_grade
        patients = patients.replace(UCI_MISSING_VALUE, np.nan)
        return patients.assign(target=_convert_labels(target)).reset_index(drop=True)


def load_auto(
    path: str | Path | None = None,
    encoding: str | None = None,
    columns: dict[str, str] | None = None,
) -> pd.DataFrame:
    """Return the cars that have all five required values. `.attrs["dropped"]` counts the others.

    `columns` maps other names in the file to ours, as in {"built": "year"}.
    """
    with _open_dataset("auto.csv", AUTO, path, encoding, columns) as (all_cars, headings):
        if not headings and not columns:
            _require_uci_order(all_cars, AUTO_RANGES)
        cars = all_cars.dropna(subset=list(AUTO.columns)).filter(AUTO.order)
        if cars.empty:
            raise ValueError(f"no car has all of {', '.join(AUTO.columns)}")
        require_values(cars["origin"], cars["origin"].isin([1, 2, 3]), "1, 2 or 3")
        cars.attrs = {"dropped": len(all_cars) - len(cars)}
        return cars.reset_index(drop=True)


def load_red_blue(
    path: str | Path | None = None,
    encoding: str | None = None,
    columns: dict[str, str] | None = None,
) -> tuple[pd.DataFrame, ...]:
    """Return the training and test points, each with the columns x1, x2 and label (1 is blue).

    `columns` maps other names in the file to ours, as in {"colour": "label", "split": "set"}.
    """
    with _open_dataset("red_blue.csv", RED_BLUE, path, encoding, columns) as (points, _):
        points = points.assign(label=_convert_labels(points["label"]))
        return _split_by_set(points, list(RED_BLUE.matlab_parts))


def load_curve(
    path: str | Path | None = None,
    encoding: str | None = None,
    columns: dict[str, str] | None = None,
) -> tuple[pd.DataFrame, ...]:
    """Return the training, validation and test rows, each with the columns x and y.

    `columns` maps other names in the file to ours, as in {"level": "x", "split": "set"}.
    """
    with _open_dataset("curve.csv", CURVE, path, encoding, columns) as (points, _):
        return _split_by_set(points, list(CURVE.matlab_parts))


def load_subjects(
    path: str | Path | None = None,
    encoding: str | None = None,
    columns: dict[str, str] | None = None,
) -> pd.DataFrame:
    """Return the columns text and label. Labels are converted to lower case.

    `columns` maps other names in the file to these, as in {"headline": "text"}.
    """
    with _open_dataset("subjects.csv", SUBJECTS, path, encoding, columns) as (documents, _):
        labels = documents["label"]
        require_values(labels, labels.notna() & ~labels.isin(MISSING_MARKERS), "a label")
        # 1, +1 and 1.0 are one label.
        labels = labels.str.lower().replace(r"^\+?(-?\d+)([.,]0*)?$", r"\1", regex=True)
        if not any(select_words([text], MISSING_MARKERS) for text in documents["text"].dropna()):
            raise ValueError("the column of texts is empty, or holds only numbers")
        is_within_limit = labels.factorize()[0] < MAX_LABELS
        require_values(labels, is_within_limit, f"at most {MAX_LABELS} distinct labels")
        return documents.fillna("").assign(label=labels).reset_index(drop=True)


def _open_dataset(
    bundled_name: str,
    schema: TableSchema,
    path: str | Path | None,
    encoding: str | None,
    columns: Mapping[str, str] | None,
) -> AbstractContextManager[Table]:
    """Validate `columns`, and open `path` or else the bundled file."""
    renames = {} if columns is None else columns
    if not isinstance(renames, Mapping) or not all(isinstance(key, str) for key in renames):
        example = '{"name in the file": "name that we use"}'
        raise UserError(f"columns must be a dict like {example}, not {columns!r}")
    names = list(schema.order or schema.columns)
    for name in renames.values():
        if name not in [*names, *chain.from_iterable(schema.matlab_parts.values())]:
            raise UserError(
                f"columns maps to {name!r}, which is not one of {', '.join(names)}; "
                "the name in the file comes first, and ours second"
            )
    schema = replace(schema, renames=renames, rename_advice=RENAME_ADVICE)
    return open_table(DATA / bundled_name if path is None else path, schema, encoding)


def _require_uci_order(table: pd.DataFrame, ranges: dict[str, tuple[int, int]]) -> None:
    """Raise if the values contradict the order of columns assumed for a file with no header."""
    for name, (low, high) in ranges.items():
        if name in table:
            is_in_range = table[name].fillna(low).between(low, high)
            expected = f"{low} to {high} (with no header, the order must be UCI's)"
            require_values(table[name], is_in_range, expected)


def _convert_labels(labels: pd.Series) -> pd.Series:
    """Return labels of 0 and 1, or of -1 and +1, as the integers 0 and 1."""
    require_values(labels, labels.isin([0, 1]) | labels.isin([-1, 1]).all(), "the label 0 or 1")
    return (labels == 1).astype(int)


def _split_by_set(table: pd.DataFrame, set_names: list[str]) -> tuple[pd.DataFrame, ...]:
    """Return the rows of each of `set_names`, without the column `set`."""
    sets = table.pop("set").str.lower()
    require_values(sets, sets.isin(set_names), " or ".join(set_names))
    for _, column in table.items():
        require_values(column, column.notna(), "a number")
    for name in set_names:
        if not (sets == name).any():
            raise ValueError(f"no row has set = {name!r}")
    return tuple(table[sets == name].reset_index(drop=True) for name in set_names)
