"""Time read_table against pandas.read_csv, and print a Markdown table.

python -m tests.benchmarks.reading
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from coursework.tables.reader import read_table
from helpers.datasets import DATA
from tests.benchmarks.measure import describe_processor, measure_peak_memory, measure_seconds

ROW_COUNT = 100_000


def generate_decimals(row_count, column_count):
    values = np.random.default_rng(0).normal(50, 20, (row_count, column_count)).round(4)
    return pd.DataFrame(values).add_prefix("x")


def resample_bundled(name):
    return pd.read_csv(DATA / name, dtype=str).sample(ROW_COUNT, replace=True, random_state=0)


def generate_cases():
    """Yield a description, a table and its separator."""
    yield "decimals", generate_decimals(1_000, 7), ","
    yield "decimals", generate_decimals(ROW_COUNT, 7), ","
    yield "decimals, spaces", generate_decimals(ROW_COUNT, 7), " "
    yield "heart patients", resample_bundled("heart.csv"), ","
    yield "cars, with names", resample_bundled("auto.csv"), ","
    yield "quoted texts", resample_bundled("subjects.csv"), ","
    yield "decimals", generate_decimals(100, 4_000), ","


def main():
    print(describe_processor(), end="\n\n")
    print("| Table | Rows | Columns | File | Ours | pandas | Peak | pandas' peak |")
    print("|---|" + "--:|" * 7)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "table.csv")
        for description, table, separator in generate_cases():
            table.to_csv(path, sep=separator, index=False)
            size = path.stat().st_size
            read = partial(read_table, path)
            read_baseline = partial(pd.read_csv, path, sep=separator)
            seconds = measure_seconds(read, budget=0.2)
            baseline_seconds = measure_seconds(read_baseline, budget=0.2)
            actual, peak = measure_peak_memory(read)
            expected, baseline_peak = measure_peak_memory(read_baseline)
            assert actual.shape == expected.shape == table.shape
            numeric = expected.select_dtypes("number")
            np.testing.assert_allclose(actual[numeric.columns], numeric)
            print(
                f"| {description} | {len(table):,} | {table.shape[1]:,} | {size / 1e6:.2f} MB "
                f"| {seconds:.3f} s | {baseline_seconds:.3f} s ({seconds / baseline_seconds:.1f}×) "
                f"| {peak / 1e6:.0f} MB ({peak / size:.1f} × file) "
                f"| {baseline_peak / 1e6:.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
