"""The parent's side of the workers: starting them, calling them, and ending them."""

import contextlib
import dataclasses
import json
import os
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Self

import psutil

from coursework.checking.result import Status
from coursework.errors import UserError
from coursework.grading.sandbox.policy import INSTALL_DIRECTORY
from coursework.grading.workers.limits import (
    MEGABYTE,
    POLL_SECONDS,
    Limits,
    ResourceMonitor,
    WorkerFailure,
)
from coursework.grading.workers.process import WorkerSettings, write_message
from coursework.grading.workers.reaper import kill_process_tree, remove_directory

# Forking is unsafe with the system libraries of macOS, and Windows has no fork.
USE_FORK = sys.platform == "linux"
INHERITED_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH")
CRASH_MESSAGE = "Python ended while this task was running."


class WorkerStartError(UserError):
    """A worker failed before it got any of a submission's code."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"Cannot start a worker process: {reason}")
        self.reason = reason


class PoolClosedError(Exception):
    """The pool was closed during a call, so the call's failure says nothing about the code."""


class Worker:
    """A running worker. After a WorkerFailure it is dead."""

    def __init__(
        self,
        process: psutil.Process,
        pipes: tuple[IO[bytes], IO[bytes]],
        directory: Path,
        pool: "WorkerPool",
    ) -> None:
        self.process, self.directory, self._pool = process, directory, pool
        self._requests, self._responses = pipes
        self._monitor = ResourceMonitor(process, directory, pool.limits, can_fork=not pool.confined)
        self._failure: WorkerFailure | None = None
        self._stopped = threading.Event()
        self._monitor_lock = threading.Lock()
        # Pipes have no portable timeout. This thread ends a blocked call by killing the worker.
        threading.Thread(target=self._poll_limits, daemon=True).start()

    def create_object(self, factory_name: str, *arguments: object) -> None:
        """Call `factory_name`, written module:attribute, and keep the result in the worker."""
        self.call_method(factory_name, *arguments)

    def call_method(self, name: str, *arguments: object) -> object:
        """Call a method of the worker's object. The result is untrusted JSON data."""
        self._monitor.start_request()
        try:
            write_message(self._requests, [name, arguments])
            result = self._read_response()
        except (OSError, ValueError, RecursionError):
            self._record_failure(WorkerFailure(Status.CRASHES, CRASH_MESSAGE))
        except WorkerFailure as failure:
            self._record_failure(failure)
        self._enforce_limits(0)
        if self._pool.is_closed:
            raise PoolClosedError
        if self._failure:
            raise self._failure
        return result

    def stop(self) -> None:
        if self._stopped.is_set():
            return
        self._stopped.set()
        if self._pool.confined:  # it has no descendants, and looking for them is slow
            with contextlib.suppress(psutil.NoSuchProcess):
                self.process.kill()
        else:
            kill_process_tree(self.process)

    def _read_response(self) -> object:
        megabytes = self._pool.limits.response_megabytes
        line = self._responses.readline(megabytes * MEGABYTE + 1)
        if len(line) > megabytes * MEGABYTE:
            raise WorkerFailure(Status.OUTPUT_LIMIT, f"Its results exceed {megabytes} MB.")
        return json.loads(line)

    def _poll_limits(self) -> None:
        while not self._stopped.wait(POLL_SECONDS):
            self._enforce_limits(POLL_SECONDS)

    def _enforce_limits(self, elapsed_seconds: float) -> None:
        with self._monitor_lock, self.process.oneshot():
            try:
                self._monitor.check_limits(elapsed_seconds)
            except psutil.Error:
                self._record_failure(WorkerFailure(Status.CRASHES, CRASH_MESSAGE))
            except WorkerFailure as failure:
                self._record_failure(failure)

    def _record_failure(self, failure: WorkerFailure) -> None:
        self._failure = self._failure or failure
        self.stop()


class WorkerPool:
    """Starts a new worker for each use, from any thread. Closing the pool kills them all.

    `user_id` is an account to run the workers as, for a parent that runs as root.
    """

    def __init__(
        self,
        *,
        confined: bool,
        limits: Limits,
        private_paths: Iterable[Path] = (),
        preloaded_modules: Iterable[str] = (),
        user_id: int | None = None,
    ) -> None:
        self.confined, self.limits, self.user_id = confined, limits, user_id
        self.is_closed = False
        self.private_paths = [path.resolve() for path in private_paths]
        self._lock = threading.Lock()
        self._directory = Path(tempfile.mkdtemp(prefix="coursework-")).resolve()
        self._log_path = self._directory / "start-up.log"
        self._log_path.touch(0o600)
        if user_id:
            self._directory.chmod(0o711)
        settings = WorkerSettings(
            use_fork=USE_FORK,
            confined=confined,
            user_id=user_id,
            private_paths=list(map(str, self.private_paths)),
            preloaded_modules=list(preloaded_modules),
            workers_directory=str(self._directory),
            memory_bytes=limits.memory_megabytes * MEGABYTE,
            file_bytes=limits.file_megabytes * MEGABYTE,
        )
        self._settings_json = json.dumps(dataclasses.asdict(settings))
        self._reaper = self._run_module("reaper", str(self._directory), subprocess.PIPE)
        self._server: subprocess.Popen[bytes] | None = None
        if USE_FORK:
            self._control, server_socket = socket.socketpair()
            with server_socket:
                self._server = self._run_module(
                    "process", self._settings_json, server_socket.fileno()
                )
            self._notify_reaper("add", self._server.pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self.is_closed:
                return
            self.is_closed = True
        self._reaper.communicate()
        if self._server:
            self._control.close()
            self._server.wait()

    @contextlib.contextmanager
    def start_worker(self) -> Iterator[Worker]:
        """Yield a worker in a new empty directory. Afterwards kill it and delete the directory."""
        with contextlib.ExitStack() as cleanup:
            try:
                directory = tempfile.mkdtemp(dir=self._directory)
                cleanup.callback(remove_directory, directory)
                requests, responses = self._connect_worker(cleanup)
                write_message(requests, directory)
                process = psutil.Process(json.loads(responses.readline()))
                worker = Worker(process, (requests, responses), Path(directory), self)
            except (OSError, ValueError, psutil.Error) as error:
                if self.is_closed:
                    raise PoolClosedError from None
                raise WorkerStartError(self._read_last_log_line() or str(error)) from None
            cleanup.callback(self._notify_reaper, "remove", process.pid)
            cleanup.callback(worker.stop)
            self._notify_reaper("add", process.pid)
            yield worker

    def _connect_worker(self, cleanup: contextlib.ExitStack) -> tuple[IO[bytes], IO[bytes]]:
        """Fork or spawn a worker, and return the pipes for its requests and its responses."""
        worker_input, request_descriptor = os.pipe()
        response_descriptor, worker_output = os.pipe()
        requests = os.fdopen(request_descriptor, "wb")
        responses = cleanup.enter_context(os.fdopen(response_descriptor, "rb"))
        try:
            if self._server:
                socket.send_fds(self._control, [b"."], [worker_input, worker_output])
            else:
                child = self._run_module(
                    "process", self._settings_json, worker_input, worker_output
                )
                cleanup.callback(child.wait)
                cleanup.callback(child.kill)
                self._notify_reaper("add", child.pid)
        finally:
            cleanup.callback(_close_pipe, requests)
            os.close(worker_input)
            os.close(worker_output)
        return requests, responses

    def _run_module(
        self, name: str, argument: str, stdin: int, stdout: int = subprocess.DEVNULL
    ) -> subprocess.Popen[bytes]:
        with self._log_path.open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.{name}", argument],
                stdin=stdin,
                stdout=stdout,
                stderr=log,
                cwd=self._directory.anchor,
                env=_build_environment(self._directory),
                # Ctrl+C must reach only the parent, which then closes the pool.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )

    def _notify_reaper(self, action: str, process_id: int) -> None:
        with self._lock:
            if self._reaper.stdin and not self.is_closed:
                self._reaper.stdin.write(f"{action} {process_id}\n".encode())
                self._reaper.stdin.flush()
            elif action == "add":
                raise PoolClosedError

    def _read_last_log_line(self) -> str:
        return self._log_path.read_text("utf-8", "replace").strip().rpartition("\n")[2]


def _close_pipe(pipe: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # closing flushes, and the reader may be dead
        pipe.close()


def _build_environment(home_directory: Path) -> dict[str, str]:
    """Return a worker's environment variables. The teacher's own may hold credentials."""
    search_path = [str(Path(entry).absolute()) for entry in sys.path if entry]
    return {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ} | {
        "PYTHONPATH": os.pathsep.join([*search_path, str(INSTALL_DIRECTORY)]),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",  # the iteration order of a set must not change a mark
        "PYTHONUTF8": "1",
        "HOME": str(home_directory),
        "USERPROFILE": str(home_directory),
        "OMP_NUM_THREADS": "1",
        "VECLIB_MAXIMUM_THREADS": "1",
        "MPLBACKEND": "agg",
    }
