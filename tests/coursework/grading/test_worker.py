"""Workers inherit nothing, obey their limits, and end with their parent."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from coursework.checking.result import Status
from coursework.grading.workers import pool as worker_pool
from coursework.grading.workers.limits import Limits, ResourceMonitor, WorkerFailure
from coursework.grading.workers.pool import WorkerPool
from tests.support.workers import (
    execute_source,
    has_ended,
    requires_linux,
    run_in_worker,
    wait_until,
)

pytestmark = [pytest.mark.slow, requires_linux]
SMALL_LIMITS = Limits(
    cpu_seconds=0.5, idle_seconds=0.5, memory_megabytes=100, file_megabytes=1, response_megabytes=1
)
each_start_method = pytest.mark.parametrize("use_fork", [True, False], ids=["fork", "spawn"])
LIMIT_CASES = {
    "loop in C": ("sum(range(10**13))", Status.TIMEOUT, "0.5 seconds of CPU time"),
    "sleep": ("time.sleep(600)", Status.TIMEOUT, "sleeping"),
    "stop": ("os.kill(os.getpid(), 19)", Status.TIMEOUT, "sleeping"),
    "shared memory": (
        "import mmap; m = mmap.mmap(-1, 150_000_000); m[::4096] = m[::4096]",
        Status.MEMORY_LIMIT,
        "100 MB of memory",
    ),
    "threads": (
        "threading.stack_size(65536)\n"
        "for _ in range(300): threading.Thread(target=time.sleep, args=[600]).start()",
        Status.MEMORY_LIMIT,
        "256 threads",
    ),
    "one file": ("open('a', 'w').write('x' * 2_000_000)", Status.OUTPUT_LIMIT, "1 MB of files"),
    "empty files": ("for n in range(300): open(str(n), 'w')", Status.OUTPUT_LIMIT, "1 MB of files"),
    "unlinked files": (
        "import tempfile; files = [tempfile.TemporaryFile() for _ in range(5)]\n"
        "for file in files: file.write(bytes(900_000))",
        Status.OUTPUT_LIMIT,
        "1 MB of files",
    ),
    "deep directories": (
        "for _ in range(1500): os.mkdir('a'); os.chdir('a')",
        Status.OUTPUT_LIMIT,
        "1 MB of files",
    ),
    "response": ("result = 'x' * 1_500_000", Status.OUTPUT_LIMIT, "results exceed 1 MB"),
    "exit": ("os._exit(0)", Status.CRASHES, "Python ended"),
    "interrupt": ("raise KeyboardInterrupt", Status.CRASHES, "Python ended"),
    "segmentation fault": ("ctypes.string_at(0)", Status.CRASHES, "Python ended"),
}
WRITE_TO_RESPONSE_PIPE = """frame = sys._getframe()
while "responses" not in frame.f_locals: frame = frame.f_back
os.write(frame.f_locals["responses"].fileno(), {})
time.sleep(600)"""


@pytest.fixture(scope="module")
def pool():
    with WorkerPool(confined=True, limits=SMALL_LIMITS) as pool:
        yield pool


@pytest.mark.parametrize("name", LIMIT_CASES)
def test_exceeded_limit_ends_the_worker_and_names_the_cause(name, pool):
    source, expected_status, expected_text = LIMIT_CASES[name]
    with pytest.raises(WorkerFailure, match=expected_text) as raised, pool.start_worker() as worker:
        execute_source(worker, source)
    assert raised.value.status is expected_status
    wait_until(lambda: has_ended(worker.process))
    assert not worker.directory.exists()


def test_allocation_past_the_limit_fails_at_once(pool):
    assert run_in_worker(pool, "bytearray(150_000_000)") == "MemoryError"
    assert run_in_worker(pool, "bytearray(50_000_000)") is None


@pytest.mark.parametrize(
    ("content", "expected_status"),
    [
        (r"b'\x80\x04.\n'", Status.CRASHES),
        (r"b'[' * 100_000 + b'\n'", Status.CRASHES),
        ("b'[1, 2'", Status.TIMEOUT),
    ],
)
def test_malformed_response_is_a_failure(content, expected_status, pool):
    with pytest.raises(WorkerFailure) as raised:
        run_in_worker(pool, WRITE_TO_RESPONSE_PIPE.format(content))
    assert raised.value.status is expected_status


def test_each_request_has_its_own_cpu_time(pool):
    source = "import time\nend = time.process_time() + 0.3\nwhile time.process_time() < end: pass"
    with pool.start_worker() as worker:
        worker.create_object("importlib:import_module", "builtins")
        assert [worker.call_method("exec", source, {}) for _ in range(3)] == [None] * 3


def test_waiting_for_a_cpu_does_not_count_as_sleeping(pool, monkeypatch):
    """A starved process is reported as running, and its CPU time stands still."""
    with pool.start_worker() as worker:
        process = psutil.Process(worker.process.pid)
        cpu_times = process.cpu_times()
        monkeypatch.setattr(process, "cpu_times", lambda: cpu_times)
        monitor = ResourceMonitor(process, worker.directory, SMALL_LIMITS, can_fork=False)
        monkeypatch.setattr(process, "status", lambda: psutil.STATUS_RUNNING)
        monitor.check_limits(elapsed_seconds=3600)
        monkeypatch.setattr(process, "status", lambda: psutil.STATUS_SLEEPING)
        with pytest.raises(WorkerFailure, match="sleeping"):
            monitor.check_limits(elapsed_seconds=1)


@each_start_method
def test_worker_inherits_nothing(use_fork, monkeypatch):
    monkeypatch.setattr(worker_pool, "USE_FORK", use_fork)
    monkeypatch.setenv("CANARY_VARIABLE", "canary")
    monkeypatch.setattr(sys, "canary", "in the parent's memory", raising=False)
    source = """own = psutil.Process()
result = {
    "files": os.listdir(),
    "variables": [*os.environ, *own.environ()],
    "has_canary": hasattr(sys, "canary"),
    "has_pytest": "pytest" in sys.modules,
    "descriptor_count": own.num_fds(),
}
sys.canary = open("left-behind", "w")"""
    with WorkerPool(confined=False, limits=Limits()) as pool:
        run_in_worker(pool, source)
        result = run_in_worker(pool, source)
    assert not {"CANARY_VARIABLE", "PYTEST_VERSION"} & set(result.pop("variables"))
    # The descriptors: three on /dev/null, two pipes, and the one that lists them.
    assert result == {"files": [], "has_canary": False, "has_pytest": False, "descriptor_count": 6}
    assert os.environ["CANARY_VARIABLE"] == "canary"


def test_random_numbers_and_hashes_repeat_across_runs():
    source = "import random, numpy; result = [random.random(), numpy.random.rand(), hash('a')]"
    results = []
    for _ in range(2):
        with WorkerPool(confined=True, limits=Limits(), preloaded_modules=["numpy"]) as pool:
            results.append(run_in_worker(pool, source))
    assert results[0] == results[1] and len(results[0]) == 3


@each_start_method
def test_unconfined_workers_children_are_killed(use_fork, monkeypatch):
    monkeypatch.setattr(worker_pool, "USE_FORK", use_fork)
    source = """detached = subprocess.Popen(["/bin/sleep", "600"], start_new_session=True).pid
orphan = int(subprocess.check_output("/bin/sleep 600 >/dev/null & echo $!", shell=True))
result = [detached, orphan]"""
    with WorkerPool(confined=False, limits=Limits()) as pool, pool.start_worker() as worker:
        children = list(map(psutil.Process, execute_source(worker, source)))
    wait_until(lambda: all(map(has_ended, children)))


PARENT_SCRIPT = """
from coursework.grading.workers import pool as worker_pool
worker_pool.USE_FORK = {use_fork}
limits = worker_pool.Limits(cpu_seconds=600)
with worker_pool.WorkerPool(confined=True, limits=limits) as pool, pool.start_worker() as worker:
    print(worker.directory, flush=True)
    worker.create_object("builtins:exec", "open('started', 'w'); sum(range(10**13))")
"""


@each_start_method
@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGTERM"])
def test_workers_and_their_files_end_with_the_parent(signal_name, use_fork):
    command = [sys.executable, "-c", PARENT_SCRIPT.format(use_fork=use_fork)]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as parent:
        directory = Path(parent.stdout.readline().strip())
        wait_until((directory / "started").exists)
        descendants = parent.children(recursive=True)
        os.killpg(parent.pid, getattr(signal, signal_name))
    assert len(descendants) == (3 if use_fork else 2)
    wait_until(lambda: all(map(has_ended, descendants)))
    assert not directory.parent.exists()
