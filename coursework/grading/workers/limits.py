"""A worker's resource limits, and the monitor with which the parent enforces them."""

import contextlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

from coursework.checking.result import Status
from coursework.grading.workers.reaper import get_process_tree

MEGABYTE = 1_000_000
POLL_SECONDS = 0.05
MINIMUM_ENTRY_BYTES = 4096  # so that the limit on files also bounds their number
MAX_THREAD_COUNT = 256


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 20  # for each request
    idle_seconds: float = 20  # asleep or blocked, for each request
    memory_megabytes: int = 1000  # beyond the preloaded libraries
    file_megabytes: int = 50
    response_megabytes: int = 10
    worker_count: int | None = None  # at one time; by default one for each CPU


class WorkerFailure(Exception):
    """The code in a worker exceeded a limit or ended the process."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


class ResourceMonitor:
    """Compares a worker's usage with `limits`. No limit depends on the machine's load."""

    def __init__(
        self, process: psutil.Process, directory: Path, limits: Limits, can_fork: bool
    ) -> None:
        self._process, self._directory, self._limits = process, directory, limits
        self._can_fork = can_fork
        self._initial_memory_bytes = process.memory_info().rss
        self._cpu_seconds = self._request_start_cpu_seconds = _get_cpu_seconds(process)
        self._idle_seconds = 0.0
        self._request_start_written_bytes = 0

    def start_request(self) -> None:
        self._request_start_cpu_seconds, self._idle_seconds = self._cpu_seconds, 0.0
        self._request_start_written_bytes = _get_written_bytes(self._process)

    def check_limits(self, elapsed_seconds: float) -> None:
        """Raise WorkerFailure if a limit is exceeded, or psutil.Error if the worker has ended."""
        limits = self._limits
        status = self._process.status()
        if status == psutil.STATUS_ZOMBIE:  # other threads may live on, with unreported memory
            raise psutil.ZombieProcess(self._process.pid)
        cpu_seconds, memory_bytes = self._measure_usage()
        if cpu_seconds == self._cpu_seconds and not _is_waiting_for_machine(status):
            self._idle_seconds += elapsed_seconds
        self._cpu_seconds = cpu_seconds
        if cpu_seconds - self._request_start_cpu_seconds > limits.cpu_seconds:
            message = f"It was stopped after {limits.cpu_seconds:g} seconds of CPU time."
            raise WorkerFailure(Status.TIMEOUT, message)
        if self._idle_seconds > limits.idle_seconds:
            message = f"It was stopped after sleeping for {limits.idle_seconds:g} seconds."
            raise WorkerFailure(Status.TIMEOUT, message)
        if memory_bytes - self._initial_memory_bytes > limits.memory_megabytes * MEGABYTE:
            message = f"It was stopped at {limits.memory_megabytes} MB of memory."
            raise WorkerFailure(Status.MEMORY_LIMIT, message)
        if self._process.num_threads() > MAX_THREAD_COUNT:
            message = f"It was stopped at {MAX_THREAD_COUNT} threads."
            raise WorkerFailure(Status.MEMORY_LIMIT, message)
        if self._has_written_too_much():
            message = f"It was stopped at {limits.file_megabytes} MB of files."
            raise WorkerFailure(Status.OUTPUT_LIMIT, message)

    def _has_written_too_much(self) -> bool:
        file_bytes = self._limits.file_megabytes * MEGABYTE
        # A file that is open but unlinked fills the disk without appearing in the directory.
        written_bytes = _get_written_bytes(self._process) - self._request_start_written_bytes
        if written_bytes > file_bytes + self._limits.response_megabytes * MEGABYTE:
            return True
        return _is_directory_larger(self._directory, file_bytes)

    def _measure_usage(self) -> tuple[float, int]:
        cpu_seconds = _get_cpu_seconds(self._process)
        memory_bytes = self._process.memory_info().rss
        if self._can_fork:  # finding descendants reads the whole process table
            for descendant in get_process_tree(self._process)[1:]:
                with contextlib.suppress(psutil.Error):
                    cpu_seconds += _get_cpu_seconds(descendant)
                    memory_bytes += descendant.memory_info().rss
        return cpu_seconds, memory_bytes


def _get_cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def _get_written_bytes(process: psutil.Process) -> int:
    """Return the bytes passed to write calls, or 0 where the system does not report them."""
    try:
        return process.io_counters().write_chars
    except (AttributeError, psutil.Error):
        return 0


def _is_waiting_for_machine(status: str) -> bool:
    """Only Linux tells a process that waits for a CPU or the disk from one that sleeps."""
    return sys.platform == "linux" and status in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


def _is_directory_larger(directory: Path, limit_bytes: int) -> bool:
    """A subdirectory that cannot be listed counts as too large, since it could hide anything."""
    total_bytes, pending = 0, [str(directory)]
    while pending and total_bytes <= limit_bytes:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    size = entry.stat(follow_symlinks=False).st_size
                    total_bytes += max(size, MINIMUM_ENTRY_BYTES)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):  # changed during the scan
            continue
        except OSError:
            return True
    return total_bytes > limit_bytes
