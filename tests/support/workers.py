"""Running a test's own code in a worker, and running a parent as another user."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

UNPRIVILEGED_USER_ID = 65534
requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock and seccomp")
requires_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root can switch users"
)
PRELUDE = "import ctypes, os, pathlib, socket, subprocess, sys, threading, time, psutil\n"
WRAPPER = """
try:
    exec({source!r}, namespace := {{}})
    __import__("sys").outcome = namespace.get("result")
except Exception as error:
    __import__("sys").outcome = type(error).__name__
"""


def execute_source(worker, source):
    """Run `source` in a new `worker`. Return its variable `result`, or the exception's name."""
    worker.create_object("importlib:import_module", "builtins")
    worker.call_method("exec", WRAPPER.format(source=PRELUDE + source), {})
    return worker.call_method("eval", "__import__('sys').outcome", {})


def run_in_worker(pool, source):
    with pool.start_worker() as worker:
        return execute_source(worker, source)


def wait_until(condition, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"condition still false after {timeout_seconds} s"
        time.sleep(0.02)


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def find_unprivileged_python():
    """Return an interpreter of this version, and an environment, that another user can run."""
    library_paths = [entry for entry in sys.path if any(Path(entry).glob("*.dist-info"))]
    search_path = os.pathsep.join([str(Path(__file__).parents[2]), *library_paths])
    environment = {"PYTHONPATH": search_path, "PATH": os.defpath}
    for interpreter in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        with contextlib.suppress(OSError, subprocess.CalledProcessError):
            command = [interpreter, "-c", "import coursework.grading.workers.process, numpy"]
            subprocess.run(command, env=environment, user=UNPRIVILEGED_USER_ID, cwd="/", check=True)
            return interpreter, environment
    return pytest.skip("no interpreter is accessible to another user")
