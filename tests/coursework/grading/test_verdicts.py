"""Each task gets its own verdict, from code that reaches nothing else, and only once."""

import io
import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

import psutil
import pytest

from coursework.assignment import Assignment
from coursework.bundled import NOTEBOOKS
from coursework.checking.result import Status
from coursework.course import Course
from coursework.grading import verdicts
from coursework.grading.sandbox.policy import SandboxError
from coursework.grading.verdicts import check_submissions
from coursework.grading.workers import pool as worker_pool
from coursework.grading.workers.limits import Limits
from coursework.notebook import serialise_notebook
from tests.support.submission_factory import build_submission
from tests.support.workers import has_ended, requires_linux, wait_until

pytestmark = [pytest.mark.slow, requires_linux]


def build_job(number, course=None, **sources):
    """Return a copy of notebook `number` with right answers, except for `sources`."""
    notebook = build_submission(number, **sources)
    return (course or Course()).identify(notebook), notebook


def define_function(name, body):
    return f"def {name}(*arguments):\n    " + body.replace("\n", "\n    ")


def check_jobs(jobs, directory, seed=1, confined=True, **options):
    return check_submissions(jobs, seed, directory / "cache", confined, [], **options)


def get_failures(results):
    return {name: result.status for name, result in results.items() if not result.passed}


@pytest.fixture(autouse=True)
def skip_preloading(request, monkeypatch):
    """Preloading takes a second for each run, and only one test here depends on it."""
    if request.function is not test_worker_holds_no_reference_record_or_other_submission:
        monkeypatch.setattr(verdicts, "_find_imports", lambda assignment: [])


@pytest.fixture
def started_workers(monkeypatch):
    """Collect the pool of each worker that starts, the self-test's included."""
    pools, start_worker = [], worker_pool.WorkerPool.start_worker
    monkeypatch.setattr(
        worker_pool.WorkerPool,
        "start_worker",
        lambda pool: pools.append(pool) or start_worker(pool),
    )
    return pools


def test_exceeded_limit_costs_only_its_task(tmp_path):
    cases = {
        "true_negative": ("sum(range(10**13))", Status.TIMEOUT),
        "detection_error_loss": ("__import__('time').sleep(600)", Status.TIMEOUT),
        "cost_loss": ("return np.ones(60_000_000).sum()", Status.MEMORY_LIMIT),
        "design_matrix": ("open('big', 'w').write('x' * 2_000_000)", Status.OUTPUT_LIMIT),
        "linear_combiner": ("raise KeyboardInterrupt", Status.CRASHES),
        "mse_loss": (
            "print('x' * 500_000); __import__('os').write(1, b'x')",
            Status.RETURNS_NOTHING,
        ),
    }
    sources = {name: define_function(name, body) for name, (body, _) in cases.items()}
    limits = Limits(cpu_seconds=1, idle_seconds=0.5, memory_megabytes=400, file_megabytes=1)
    (results,) = check_jobs([build_job(1, **sources)], tmp_path, limits=limits)
    assert get_failures(results) == {name: status for name, (_, status) in cases.items()}
    assert results["split_train_test"].passed and results["mse_vs_order"].passed
    assert len("".join(map(str, results.values()))) < 5000


@pytest.mark.parametrize("use_fork", [True, False], ids=["fork", "spawn"])
def test_later_task_gets_a_right_version_after_a_crash(use_fork, tmp_path, monkeypatch):
    monkeypatch.setattr(worker_pool, "USE_FORK", use_fork)
    sources = {
        "rss": define_function("rss", "__import__('os')._exit(1)"),
        "classify": define_function("classify", "return -1"),
        "error_rate": "def error_rate(predicted, y):\n"
        "    assert classify(add_ones(np.zeros((1, 1)))[0]).sum() == 1\n"
        "    return np.mean(np.asarray(predicted) != np.asarray(y))",
    }
    (results,) = check_jobs([build_job(3, **sources)], tmp_path)
    assert get_failures(results).keys() == {"rss", "classify"}


def test_submission_cannot_read_or_write_the_teachers_files(tmp_path):
    (sheet := tmp_path / "written-marks.csv").write_text("canary")
    checks_path = NOTEBOOKS[2].parent / "checks" / f"{NOTEBOOKS[2].stem}.py"
    bodies = [f"open('{path}').close()" for path in (sheet, NOTEBOOKS[2], checks_path)]
    bodies.append(f"open('{sheet}', 'w').write('10')")
    jobs = [build_job(3, rss=define_function("rss", body)) for body in bodies]
    assert all("PermissionError" in str(results["rss"]) for results in check_jobs(jobs, tmp_path))
    assert sheet.read_text() == "canary"
    unconfined = check_jobs(jobs, tmp_path, confined=False)
    assert [results["rss"].status for results in unconfined] == [Status.RETURNS_NOTHING] * 4
    assert sheet.read_text() == "10"


def test_patching_numpy_does_not_change_the_expected_values(tmp_path):
    body = "np.linalg.solve = lambda A, b: np.zeros(len(b))\nreturn np.zeros(arguments[0].shape[1])"
    jobs = [build_job(3, normal_equations=define_function("normal_equations", body)), build_job(3)]
    patched, other = check_jobs(jobs, tmp_path, limits=Limits(worker_count=1))
    assert patched["normal_equations"].credit == 0 and get_failures(other) == {}


def test_worker_holds_no_reference_record_or_other_submission(tmp_path):
    """The second submission searches its own process's memory for the three."""
    reference_line = Course().assignments[2].get_reference_source("rss").splitlines()[-1].strip()
    texts = ["OTHER_SUBMISSION", reference_line, "OWN_SUBMISSION"]
    # In hexadecimal and in two parts, so that the search does not find its own patterns.
    patterns = [(text[:-1].encode().hex(), ord(text[-1])) for text in texts]
    body = f"""import gc, re, sys
if not hasattr(sys, "found"):
    patterns = [re.escape(bytes.fromhex(a)) + b"[%c]" % b for a, b in {patterns}]
    sys.found = set()
    with open("/proc/self/maps") as maps, open("/proc/self/mem", "rb", 0) as memory:
        for start, end in re.findall(r"(?m)^(\\w+)-(\\w+) rw-p \\w+ \\S+ 0 ", maps.read()):
            memory.seek(int(start, 16))
            content = memory.read(int(end, 16) - int(start, 16))
            sys.found |= {{i for i, each in enumerate(patterns) if re.search(each, content)}}
    sys.has_record = any(type(each).__name__ == "TaskRecord" for each in gc.get_objects())
raise ValueError(sorted(sys.found), sys.has_record)  # OWN_SUBMISSION"""
    jobs = [
        build_job(3, add_ones=define_function("add_ones", "return 'OTHER_SUBMISSION'")),
        build_job(3, add_ones=define_function("add_ones", body)),
    ]
    _, results = check_jobs(jobs, tmp_path, confined=False, limits=Limits(worker_count=1))
    assert "ValueError: ([2], False)" in str(results["add_ones"])


def test_only_new_code_checks_or_seed_start_a_worker(tmp_path, started_workers, shared_pool):
    def count_workers(jobs, **options):
        started_workers.clear()
        results = check_jobs(jobs, tmp_path, **options)
        return len(started_workers), results

    jobs = [build_job(3), build_job(3, rss=define_function("rss", "return 1")), build_job(3)]
    worker_count, expected = count_workers(jobs)
    assert worker_count == 3  # the self-test, and two distinct submissions
    assert [list(get_failures(results)) for results in expected] == [[], ["rss"], []]
    jobs[0][1].cells[0].source += " Only the text has changed."
    with mock.patch.object(Assignment, "build_job", pytest.fail):  # parsing would slow a rerun
        assert count_workers(jobs) == (0, expected)
    next((tmp_path / "cache").iterdir()).write_bytes(b"")
    assert count_workers(jobs) == (2, expected)
    assert count_workers([*jobs, build_job(3, rss="")])[0] == 2
    assert count_workers(jobs[:1], seed=2)[0] == 2

    (walkthrough_path := tmp_path / NOTEBOOKS[2].name).write_bytes(NOTEBOOKS[2].read_bytes())
    (checks_path := tmp_path / "checks" / f"{walkthrough_path.stem}.py").parent.mkdir()
    for comment, expected_count in [("first", 2), ("first", 0), ("second", 2)]:
        checks_path.write_text(f"def define_tasks(reference):\n    return {{}}  # {comment}")
        assert count_workers([build_job(3, Course([walkthrough_path]))])[0] == expected_count


def test_failed_self_test_runs_and_stores_nothing(tmp_path, monkeypatch, started_workers):
    (tmp_path / "py_landlock.py").write_text("raise OSError('Landlock is disabled')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SandboxError, match=r"Landlock is disabled.*--unconfined"):
        check_jobs([build_job(3)], tmp_path)
    assert len(started_workers) == 1 and not (tmp_path / "cache").exists()
    assert get_failures(*check_jobs([build_job(3)], tmp_path, confined=False)) == {}


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_appears_only_on_a_terminal(
    is_terminal, tmp_path, monkeypatch, capsys, shared_pool
):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    check_jobs([build_job(3)], tmp_path)
    assert "0/1" in stream.getvalue() if is_terminal else stream.getvalue() == ""
    assert capsys.readouterr().out == ""


INTERRUPTED_SCRIPT = """
import signal
from pathlib import Path
from coursework.course import Course
from coursework.grading.verdicts import Limits, check_submissions
from coursework.notebook import read_notebook
signal.signal(signal.SIGINT, signal.default_int_handler)
notebooks = map(read_notebook, sorted(Path().glob("*.ipynb")))
jobs = [(Course().identify(notebook), notebook) for notebook in notebooks]
check_submissions(jobs, 1, Path("cache"), True, [], limits=Limits(cpu_seconds=3600, worker_count=1))
"""


def test_interrupt_ends_the_run_and_stores_only_finished_verdicts(tmp_path):
    for index in range(4):
        body = f"open('started', 'w'); sum(range(10**14 + {index}))" if index else "return 1"
        _, notebook = build_job(3, error_rate=define_function("error_rate", body))  # the last task
        (tmp_path / f"{index}.ipynb").write_bytes(serialise_notebook(notebook))
    variables = os.environ | {"TMPDIR": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[3])}
    options = {"cwd": tmp_path, "env": variables, "stderr": subprocess.PIPE}
    parent = psutil.Popen([sys.executable, "-c", INTERRUPTED_SCRIPT], **options)
    try:
        wait_until(lambda: any(tmp_path.glob("coursework-*/*/started")))
        descendants = parent.children(recursive=True)
        parent.send_signal(signal.SIGINT)
        assert parent.communicate(timeout=60)[1].endswith(b"KeyboardInterrupt\n")
    finally:
        if not has_ended(parent):
            parent.kill()
    wait_until(lambda: all(map(has_ended, descendants)))
    assert len(list(tmp_path.glob("cache/*"))) == 1 and not any(tmp_path.glob("coursework-*"))
