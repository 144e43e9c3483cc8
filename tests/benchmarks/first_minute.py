"""From `git clone` to the first finished notebook, for this commit and for an earlier one.

    python -m tests.benchmarks.first_minute [REVISION [ROUNDS]]

Each round clones, runs `make lab` with empty caches, and chooses Run All in a headless browser that
is already open. It downloads every dependency each time. Needs make and du.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from coursework.bundled import NOTEBOOKS
from tests.support.jupyterlab import browser_page, choose, open_notebook, serving

ROOT = Path(__file__).parents[2]
FIRST_RELEASE = "b9236fa"
COLUMNS = ["Lab is up (s)", "notebook is done (s)", "clone (MB)", "with the caches (MB)"]


def first_minute(revision, home, page):
    clone, caches = home / "clone", home / "caches"
    cold = {name: caches / name for name in ["PIP_CACHE_DIR", "UV_CACHE_DIR", "MPLCONFIGDIR"]}
    start = time.perf_counter()
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run(["git", "-C", clone, "checkout", "--quiet", revision], check=True)
    with serving(["make", "-C", clone, "lab"], home, cold, patience=900) as server:
        lab_is_up = time.perf_counter() - start
        open_notebook(page, server, NOTEBOOKS[0].name)
        choose(page, "Run", "Run All Cells")
        page.locator("img.widget-image").wait_for(state="attached")  # the explorer, near the end
        page.get_by_text("| Idle").wait_for()
        done = time.perf_counter() - start
    return lab_is_up, done, megabytes(clone), megabytes(clone, caches)


def megabytes(*folders):
    """In units of 2²⁰ bytes. A file with a link in two of the folders counts once."""
    return int(subprocess.check_output(["du", "-smc", *folders]).split()[-2])


def row(name, values):
    print(f"| {name} |", " | ".join(f"{value:.1f}" for value in values), "|", flush=True)


def main(earlier=FIRST_RELEASE, rounds=3):
    os.environ.pop("PYTHONPATH", None)  # each clone must run its own code
    results = {earlier: [], "HEAD": []}
    print("| |", " | ".join(COLUMNS), "|\n|---|" + "---|" * len(COLUMNS))
    for _ in range(int(rounds)):
        for revision, runs in results.items():
            with tempfile.TemporaryDirectory() as home, browser_page() as page:
                runs.append(first_minute(revision, Path(home), page))
            row(revision, runs[-1])
    before, now = ([median(each) for each in zip(*runs, strict=True)] for runs in results.values())
    row("ratio of medians", [old / new for old, new in zip(before, now, strict=True)])


if __name__ == "__main__":
    main(*sys.argv[1:])
