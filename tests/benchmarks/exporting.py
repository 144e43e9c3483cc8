"""Export the five notebooks, and print the time and each file's size."""

import os
import tempfile
import time
from pathlib import Path

from coursework.bundled import NOTEBOOKS
from coursework.export.site import export_site

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as output_directory:
        start = time.perf_counter()
        export_site(NOTEBOOKS, Path(output_directory))
        elapsed = time.perf_counter() - start
        for path in sorted(Path(output_directory).iterdir()):
            print(f"{path.stat().st_size / 1e6:5.1f} MB  {path.name}")
    print(f"{elapsed:.0f} s on {os.cpu_count()} cores; {sum(os.times()[:4]):.0f} s of CPU time")
