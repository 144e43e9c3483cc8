"""Timing, memory measurement, and a description of the processor."""

import os
import platform
import re
import statistics
import time
import tracemalloc
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info


def measure_seconds(function, budget=1.0, min_calls=3, clock=time.perf_counter):
    """Return the median time of a call, over at least `min_calls` calls and `budget` seconds."""
    time.sleep(0.1)  # lets the BLAS threads of the previous measurement stop spinning
    times, deadline = [], time.perf_counter() + budget
    while len(times) < min_calls or time.perf_counter() < deadline:
        start = clock()
        function()
        times.append(clock() - start)
    return statistics.median(times)


def measure_peak_memory(function):
    """Return the result of a call, and the most bytes that it held at once."""
    tracemalloc.start()
    result = function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, peak


def describe_processor():
    """Name the processor, the SIMD extensions that numpy uses, and the BLAS kernels."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    kernels = {
        f"{pool.get('architecture', pool['internal_api'])} on {pool['num_threads']} thread(s)"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return (
        f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores; "
        f"SIMD: {' '.join(extensions) or 'baseline'}; BLAS: {', '.join(sorted(kernels))}"
    )
