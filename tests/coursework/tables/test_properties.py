"""A table that is written and read again comes back equal or is refused, never different."""

import random
from collections import Counter

import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from coursework.errors import UserError
from coursework.tables import rows
from coursework.tables.reader import read_table
from tests.support.random_tables import generate_file
from tests.support.table_files import to_csv, write_file


@pytest.mark.slow
def test_random_tables_in_random_dialects(tmp_path):
    tried, refused = Counter(), Counter()
    for seed in range(1000):
        file = generate_file(seed)
        kind = "ordinary" if file.is_ordinary else "other"
        tried[kind] += 1
        try:
            table = read_table(write_file(tmp_path, file.text))
        except UserError:
            refused[kind] += 1
        else:
            assert_frame_equal(table, file.table, rtol=1e-12, atol=0, obj=f"seed {seed}")
    print(f"refused {dict(refused)} of {dict(tried)}")
    assert refused["ordinary"] < 0.02 * tried["ordinary"]
    assert refused.total() < 0.3 * tried.total()


@pytest.mark.slow
def test_prefilter_changes_no_result(tmp_path, monkeypatch):
    """Compare with an inspection of every row, on files with one corrupt character."""

    def read_or_get_error(path):
        try:
            return read_table(path).to_csv()
        except UserError as error:
            return str(error)

    for seed in range(150):
        text, rng = generate_file(seed).text, random.Random(seed)
        index = rng.randrange(len(text))
        replacement = rng.choice(["", *',;\t "\n', '"a,b"', '""'])
        path = write_file(tmp_path, text[:index] + replacement + text[index + 1 :])
        with monkeypatch.context() as patch:
            patch.setattr(rows, "NOTE_START", "")
            patch.setattr(rows, "SAFE_INITIALS", set())
            expected = read_or_get_error(path)
        assert read_or_get_error(path) == expected, seed


@given(
    st.lists(
        st.tuples(st.floats(-1e6, 1e6), st.text('ab ,;\t"\né', min_size=1)), min_size=1, max_size=5
    ),
    st.sampled_from([{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}]),
)
def test_to_csv_round_trip(tmp_path_factory, cells, options):
    table = pd.DataFrame([(0.5, "x"), *[(n, f"a{s}a") for n, s in cells]], columns=["dose", "note"])
    text = to_csv(table, **options)
    # With one tab in every line, it could as well be a table whose quotes are part of its texts.
    assume(
        len(text.splitlines()) == len(table) + 1
        or any(line.count("\t") != 1 for line in text.splitlines() if line.strip())
    )
    path = write_file(tmp_path_factory.mktemp("table"), text)
    assert_frame_equal(read_table(path), table)
    assert_frame_equal(read_table(path, ["note", "dose"], text=["note"]), table[["note", "dose"]])


@given(st.lists(st.sampled_from([*'ab1,;\t "\n#.', "1.5", "\n", "text", "label"]), max_size=25))
def test_any_text_loads_or_is_refused_in_one_line(tmp_path_factory, pieces):
    try:
        assert len(read_table(write_file(tmp_path_factory.mktemp("table"), "".join(pieces)))) > 0
    except UserError as error:
        assert len(str(error).splitlines()) == 1
