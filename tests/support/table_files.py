"""The loaders by name, and functions that write and compare tables."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from coursework.errors import UserError
from helpers import datasets

LOADERS = {
    name: getattr(datasets, f"load_{name}")
    for name in ("heart", "auto", "red_blue", "curve", "subjects")
}


def read_bundled(name):
    return pd.read_csv(datasets.DATA / f"{name}.csv")


def to_csv(table, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def write_file(directory, content, name="mine.csv"):
    path = directory / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def assert_tables_equal(actual, expected):
    """Compare two DataFrames, or two tuples of them."""
    if not isinstance(actual, tuple):
        actual, expected = (actual,), (expected,)
    for actual_table, expected_table in zip(actual, expected, strict=True):
        assert_frame_equal(actual_table, expected_table)


def get_error_message(read, *arguments, **options):
    """Return the message of the UserError that `read` raises, which must be a single line."""
    with pytest.raises(UserError) as caught:
        read(*arguments, **options)
    (line,) = caught.value._render_traceback_()
    return line
