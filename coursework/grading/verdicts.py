"""The check results of a class: from the cache, or else from running the submissions."""

import dataclasses
import os
import re
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from coursework.assignment import Assignment
from coursework.checking.record import TaskRecord
from coursework.checking.result import CheckResult, Status
from coursework.course import Match
from coursework.grading.cache import compute_checks_key, compute_key
from coursework.grading.sandbox.canary import verify_sandbox
from coursework.grading.storage import read_json, write_json
from coursework.grading.workers.limits import Limits, WorkerFailure
from coursework.grading.workers.pool import Worker, WorkerPool
from coursework.notebook import Node, get_code_sources

DEFAULT_LIMITS = Limits()
WORKER_MODULE = "coursework.grading.workers.submission"
TOP_LEVEL_IMPORT = re.compile(r"^(?:import (\w+)|from (\w+)[\w.]* import )", re.MULTILINE)
DEFINITION = re.compile(r"def\s")
LIMIT_STATUSES = Status.TIMEOUT, Status.MEMORY_LIMIT, Status.OUTPUT_LIMIT, Status.CRASHES
# Parsing code and running the known mistakes change the process-wide warning filters and output.
_warnings_lock = threading.Lock()

Results = dict[str, CheckResult]  # by task name


@dataclass(frozen=True)
class Job:
    assignment: Assignment
    task_names: tuple[str, ...]  # those of the submission's format, which may lack later ones
    notebook: Node

    def compute_key(self, seed: int, settings: object) -> str:
        """Cover all that `build_job` reads, without calling it: it parses every cell."""
        cells = [
            (cell.cell_type, cell.get("id"), cell.source)
            for cell in self.notebook.cells
            if cell.cell_type == "code" or DEFINITION.search(cell.source)
        ]
        given_digests = sorted(self.assignment.given_cell_digests)
        checks_key = compute_checks_key(self.assignment, seed)
        return compute_key(cells, given_digests, self.task_names, checks_key, settings)


def check_submissions(
    jobs: list[tuple[Match, Node]],
    seed: int,
    cache_directory: Path,
    confined: bool,
    private_paths: list[Path],
    *,
    limits: Limits = DEFAULT_LIMITS,
    user_id: int | None = None,
) -> list[Results]:
    """Return each job's results. Equal code runs once, and cached code not at all.

    If `confined`, the code cannot read `private_paths`, and SandboxError is raised where the
    sandbox does not work. A parent that runs as root may run the code under `user_id`.
    """
    settings = confined, dataclasses.astuple(limits)
    paths, jobs_by_path = [], {}  # a file for each job, so that an interrupted run keeps its work
    for match, notebook in jobs:
        task_names = tuple(item.name for item in match.items if not item.question)
        job = Job(match.assignment, task_names, notebook)
        paths.append(cache_directory / f"{job.compute_key(seed, settings)}.json")
        jobs_by_path[paths[-1]] = job
    results = {path: _load_results(path) for path in jobs_by_path}
    pending = {
        path: job for path, job in jobs_by_path.items() if len(results[path]) < len(job.task_names)
    }
    if pending:
        assignments = {job.assignment for job in pending.values()}
        with WorkerPool(
            confined=confined,
            limits=limits,
            private_paths=[*private_paths, cache_directory, *_list_solution_paths(assignments)],
            preloaded_modules=_list_preloaded_modules(assignments),
            user_id=user_id,
        ) as pool:
            results |= _run_jobs(pending, seed, pool)
    return [dict(results[path]) for path in paths]


def _load_results(path: Path) -> Results:
    """Return {} if the file is missing or damaged."""
    try:
        return {name: CheckResult.from_json(entry) for name, entry in read_json(path).items()}
    except (ValueError, TypeError, LookupError):
        return {}


def _list_solution_paths(assignments: set[Assignment]) -> list[Path]:
    return [
        assignment.path.parent / name
        for assignment in assignments
        for name in (assignment.path.name, "checks", ".ipynb_checkpoints")
    ]


def _list_preloaded_modules(assignments: set[Assignment]) -> list[str]:
    package_names = {name for assignment in assignments for name in _find_imports(assignment)}
    return [WORKER_MODULE, "numpy.random", *sorted(package_names)]


def _find_imports(assignment: Assignment) -> list[str]:
    """Return the packages of the first cell with imports, which most submissions will need."""
    for source in get_code_sources(assignment.notebook):
        if matches := TOP_LEVEL_IMPORT.findall(source):
            return ["".join(groups) for groups in matches]
    return []


def _run_jobs(jobs: Mapping[Path, Job], seed: int, pool: WorkerPool) -> dict[Path, Results]:
    """Store each job's results at its path as it finishes, and return them all."""
    records = {  # in the main thread, where a solution's time limit can use signals
        assignment: [assignment.record_task(name, seed) for name in assignment.task_names]
        for assignment in dict.fromkeys(job.assignment for job in jobs.values())
    }
    if pool.confined or pool.user_id:
        verify_sandbox(pool)

    def run_and_store(path: Path) -> tuple[Path, Results]:
        results = _run_job(jobs[path], records[jobs[path].assignment], pool)
        write_json(path, {name: result.to_json() for name, result in results.items()})
        return path, results

    executor = ThreadPoolExecutor(pool.limits.worker_count or _count_usable_cpus())
    try:
        finished = as_completed([executor.submit(run_and_store, path) for path in jobs])
        # disable=None shows the bar only on a terminal.
        with tqdm(
            finished, "Marking", len(jobs), leave=False, disable=None, unit=" notebooks"
        ) as bar:
            return dict(future.result() for future in bar)
    finally:
        pool.close()  # first, so that after Ctrl+C no thread waits for a running task
        executor.shutdown(cancel_futures=True)


def _run_job(job: Job, records: list[TaskRecord], pool: WorkerPool) -> Results:
    """Check the tasks in order. A task that ends its worker costs no other task its marks."""
    results: Results = {}
    names = [record.name for record in records if record.name in job.task_names]
    while len(results) < len(job.task_names):
        with pool.start_worker() as worker:
            try:
                _run_remaining_tasks(job, records, worker, results)
            except WorkerFailure as failure:
                name = names[len(results)]
                results[name] = CheckResult(name, failure.status, (str(failure),))
    return results


def _run_remaining_tasks(
    job: Job, records: list[TaskRecord], worker: Worker, results: Results
) -> None:
    """Add to `results`. The worker gets a task's reference only once its result is final."""
    with _warnings_lock:
        code = job.assignment.build_job(job.notebook)
    worker.create_object(f"{WORKER_MODULE}:open_notebook", code)
    for record in records:
        name, request = record.name, record.build_request()
        if name in job.task_names and name not in results:
            response = worker.call_method("run_task", request)
            with _warnings_lock:
                results[name] = record.check_response(str(response))
            if results[name].status in LIMIT_STATUSES:
                return  # what it left in this worker, such as memory, must not cost the next task
        if len(results) == len(job.task_names):
            return
        if name in results and results[name].is_complete:
            worker.call_method("keep_task", request)
        else:
            with _warnings_lock:
                source = job.assignment.get_reference_source(name)
            worker.call_method("replace_task", request, source)


def _count_usable_cpus() -> int:
    """A container may allow fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
