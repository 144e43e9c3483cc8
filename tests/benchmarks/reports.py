"""Time the report cells of notebooks 2 and 3, in CPU seconds, each in a new process.

python tests/benchmarks/reports.py
"""

import contextlib
import io
import multiprocessing
import tempfile
from pathlib import Path
from time import process_time

from coursework.notebook import get_code_sources, read_notebook

NOTEBOOKS = Path(__file__).resolve().parents[2] / "notebooks"


def time_first_and_second_run(path):
    sources = get_code_sources(read_notebook(path))
    report_index = next(i for i, source in enumerate(sources) if source.startswith("write_report("))
    namespace, times = {}, []
    with (
        tempfile.TemporaryDirectory() as directory,
        contextlib.chdir(directory),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        for source in [*sources[: report_index + 1], sources[report_index]]:
            start = process_time()
            exec(source, namespace)
            times.append(process_time() - start)
    return times[-2:]


if __name__ == "__main__":
    print("| Notebook | First run | Second run |\n|---|--:|--:|")
    for path in sorted(NOTEBOOKS.glob("0[23]_*.ipynb")):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            first, second = pool.apply(time_first_and_second_run, [path])
        print(f"| {path.name[1]} | {first:.2f} s | {second:.2f} s |")
