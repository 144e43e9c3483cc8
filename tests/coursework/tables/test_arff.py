"""ARFF files load to the same values as with scipy's reader, and string attributes load too."""

import pandas as pd
import pytest
import scipy.io.arff

from coursework.tables.reader import read_table
from helpers.datasets import load_subjects
from tests.support.table_files import get_error_message, write_file

HEADER = """% Made-up plants.
@RELATION plants
@attribute 'stem height' numeric
@ATTRIBUTE mass\tREAL
@attribute kind {herb,shrub}

@data
"""


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("name", ["plants.arff", "plants.txt"])
def test_values_equal_scipys(separator, name, tmp_path):
    rows = "12.5,40,herb\n% a comment\n1.150,?,shrub\n3,1e2,herb\n".replace(",", separator)
    path = write_file(tmp_path, HEADER + rows, name)
    expected = pd.DataFrame(scipy.io.arff.loadarff(path)[0])
    expected["kind"] = [value.decode() for value in expected["kind"]]
    pd.testing.assert_frame_equal(read_table(path), expected)


def test_string_attributes_with_quotes_and_escapes(tmp_path):
    content = r"""@relation mail
@attribute text string
@attribute class {ham,spam}
@data
'It\'s "free", naïve', spam
"Tea, isn't it?",ham % a comment
?,ham
"""
    assert load_subjects(write_file(tmp_path, content)).to_dict("list") == {
        "text": ['It\'s "free", naïve', "Tea, isn't it?", ""],
        "label": ["spam", "ham", "ham"],
    }


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no rows"),
        ("1,2\n", "row 8 does not have 3 values"),
        ("1,2,herb\n1,x,herb\n", "row 9, column 'mass': expected a number"),
        ("{0 1.5, 2 shrub}\n", "sparse ARFF"),
    ],
)
def test_invalid_rows_are_refused(rows, cause, tmp_path):
    assert cause in get_error_message(read_table, write_file(tmp_path, HEADER + rows))
