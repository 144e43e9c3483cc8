"""Checks of a reader's own table, reported in the notebook that loads it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from coursework.display.execution_guard import stop_if
from coursework.display.text import finding, plain, say, table
from helpers.datasets import load_heart

# Columns that no copy recodes. Together they identify each of the 303 UCI patients.
KEY_COLUMNS = ["age", "trestbps", "chol", "thalach", "oldpeak"]
CATEGORICAL_COLUMNS = ["cp", "restecg", "slope", "thal"]


def audit_heart(patients: pd.DataFrame) -> None:
    """Show how `patients` differs from the UCI records, and whether its label agrees with them."""
    joined = _join_uci_records(patients)
    same_label_count = int((joined["target"] == joined["target_uci"]).sum())
    recoded_columns = [
        name
        for name in CATEGORICAL_COLUMNS
        if (joined[name] - joined[f"{name}_uci"]).abs().max() > 0
    ]
    hidden_count = sum(
        (joined[f"{name}_uci"].isna() & joined[name].notna()).sum() for name in ("ca", "thal")
    )
    results = {
        "rows that match a UCI patient": len(joined),
        "… with the same label": same_label_count,
        "… with the opposite label": len(joined) - same_label_count,
        "repeated rows": patients.duplicated().sum(),
        "UCI patients left out": len(load_heart()) - len(joined.drop_duplicates(KEY_COLUMNS)),
        "missing values hidden behind a code": hidden_count,
        "categories with other codes": ", ".join(recoded_columns) or "none",
    }
    table({"check": list(results), "found": list(results.values())})
    if joined.empty:
        say("No row matches a UCI patient from Cleveland, so this audit cannot judge the label.")
    elif same_label_count == len(joined):
        say("**The label agrees with the original records:** t = 1 means heart disease.")
    elif same_label_count == 0:
        say("**The label runs backwards:** in this file t = 1 marks the *healthy* patients.")
    else:
        say("**The label matches the original records only in part.** Find out why.")


def label_is_backwards(patients: pd.DataFrame) -> bool:
    """Return whether every row of `patients` that matches a UCI record has the opposite label."""
    joined = _join_uci_records(patients)
    return not joined.empty and bool((joined["target"] != joined["target_uci"]).all())


def audit_split(train: pd.DataFrame, held_out: pd.DataFrame, name: str = "test") -> None:
    """Report the rows of `held_out` that are also in `train`. `name` names the held-out set."""
    duplicate_count = len(held_out.merge(train.drop_duplicates()))
    finding(
        duplicate_count,
        f"**Repeats across the split:** the training rows hold an exact copy of {duplicate_count} "
        f"of the {len(held_out)} {name} rows. Those are not new to the model, so the {name} error "
        "can flatter it. For an honest one, remove the repeats from the file.",
    )


def extract_features_and_label(
    data: pd.DataFrame, feature_columns: Sequence[str], label_column: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return X (N, d) and 0/1 labels t (N,) from columns of `data`, and show the rule for t = 1.

    Of two label values, the later in sorted order is 1. A numeric label with more values is cut
    at its median. A text feature with two values is coded the same way. Rows without a label are
    dropped; a missing feature value stays NaN.
    """
    is_list = not isinstance(feature_columns, str) and len(feature_columns) > 0
    stop_if(not is_list, 'The features must be a list of column names, such as ["age", "dose"].')
    *feature_columns, label_column = (
        _find_column(data, name) for name in [*feature_columns, label_column]
    )
    stop_if(
        label_column in feature_columns,
        f"{label_column!r} is the label, so remove it from the features.",
    )
    rows = data.dropna(subset=[label_column])
    X = np.column_stack([_encode_feature(rows[name]) for name in feature_columns])
    is_positive, rule = _binarise_label(rows[label_column])
    say(f"**{len(rows):,}** rows, {is_positive.sum():,} with t = 1: {plain(rule)}.")
    finding(len(rows) < len(data), f"Rows dropped for a missing label: {len(data) - len(rows):,}.")
    return X, is_positive.to_numpy(int)


def _find_column(data: pd.DataFrame, name: str) -> str:
    """Return the column of `data` that is called `name`, in any letter case."""
    if name in data:
        return name
    matches = [column for column in data.columns if column.lower() == str(name).lower()]
    stop_if(not matches, f"There is no column {name!r}. The table has: {', '.join(data.columns)}.")
    return matches[0]


def _encode_feature(column: pd.Series) -> np.ndarray:
    """Return `column` as floats. Code two text values as 0 and 1, and show which is 1."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float)
    texts = column.str.lower()
    values = sorted(texts.dropna().unique())
    stop_if(
        len(values) != 2,
        f"The feature {column.name!r} holds text, with {len(values)} different values. Only two "
        "can be coded as 0 and 1, so recode it as numbers or remove it from the features.",
    )
    say(plain(f"The feature {column.name} is coded as 0 for {values[0]} and 1 for {values[1]}."))
    return texts.map({values[0]: 0, values[1]: 1}).to_numpy(float)


def _binarise_label(labels: pd.Series) -> tuple[pd.Series, str]:
    """Return which `labels` count as 1, and that rule in words."""
    is_numeric = pd.api.types.is_numeric_dtype(labels)
    labels = labels if is_numeric else labels.str.lower()
    values = sorted(labels.unique())
    stop_if(
        len(values) < 2 or (len(values) > 2 and not is_numeric),
        f"The label {labels.name!r} needs two classes, but has {len(values)}. Choose another.",
    )
    if not is_numeric:
        return labels == values[1], f"{labels.name} is {values[1]}"
    if len(values) == 2:
        return labels == values[1], f"{labels.name} is {values[1]:g}"
    cut = min(labels.median(), values[-2])  # the median can be the maximum
    return labels > cut, f"{labels.name} is above {cut:g}"


def _join_uci_records(patients: pd.DataFrame) -> pd.DataFrame:
    return patients.round(3).merge(load_heart(), on=KEY_COLUMNS, suffixes=("", "_uci"))
