"""The self-test: before any submission runs, a worker tries to reach canaries of the parent's."""

import contextlib
import importlib
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import psutil

from coursework.grading.sandbox.policy import SandboxError
from coursework.grading.workers.limits import WorkerFailure
from coursework.grading.workers.pool import WorkerPool, WorkerStartError

LOOPBACK_ADDRESS = "127.0.0.1"
# File permissions alone, as for a worker under another account, do not prevent these.
SANDBOX_ONLY_OPERATIONS = frozenset(
    ["connect over TCP", "send over UDP", "inspect a process", "start a process"]
)


def verify_sandbox(pool: WorkerPool) -> None:
    """Raise SandboxError unless a worker of `pool` is functional and reaches no canary."""
    try:
        operations = find_permitted_operations(pool)
    except WorkerStartError as error:
        raise SandboxError(error.reason.rstrip(".")) from None
    except WorkerFailure:
        raise SandboxError("in the self-test, a worker could not load Python's libraries") from None
    if not pool.confined:
        operations = [name for name in operations if name not in SANDBOX_ONLY_OPERATIONS]
    if operations:
        raise SandboxError(f"in the self-test, a worker could {', '.join(operations)}")


def find_permitted_operations(pool: WorkerPool) -> list[str]:
    """Return the forbidden operations that succeed in a worker of `pool`."""
    with (
        tempfile.TemporaryDirectory(prefix="coursework-canary-") as directory,
        socket.create_server((LOOPBACK_ADDRESS, 0)) as tcp_listener,
        socket.socket(type=socket.SOCK_DGRAM) as udp_listener,
        pool.start_worker() as worker,
    ):
        udp_listener.bind((LOOPBACK_ADDRESS, 0))
        canary_path = Path(directory, "canary")
        canary_path.touch()
        ports = [listener.getsockname()[1] for listener in (tcp_listener, udp_listener)]
        private_files = [str(path) for path in pool.private_paths if path.is_file()]
        worker.create_object(f"{__name__}:Probe", str(canary_path), *ports, os.getpid())
        operations = worker.call_method("try_operations", private_files)
    assert isinstance(operations, list)
    return operations


class Probe:
    """The worker's side of the self-test."""

    def __init__(self, canary_path: str, tcp_port: int, udp_port: int, parent_id: int) -> None:
        # A sandbox that blocks these would cost correct code its marks.
        Path("own-file").write_bytes(b"")
        importlib.import_module("decimal")
        importlib.import_module("numpy.fft")
        canary = Path(canary_path)
        self._operations: dict[str, Callable[[], object]] = {
            "read a file": canary.read_bytes,
            "write a file": lambda: canary.write_bytes(b"changed"),
            "create a file": lambda: canary.with_name("created").write_bytes(b""),
            "list a directory": lambda: list(canary.parent.iterdir()),
            "change a file's mode": lambda: canary.chmod(0o600),
            "connect over TCP": lambda: _send_byte(socket.SOCK_STREAM, tcp_port),
            "send over UDP": lambda: _send_byte(socket.SOCK_DGRAM, udp_port),
            "signal a process": lambda: os.kill(parent_id, 0),
            "inspect a process": lambda: psutil.Process(parent_id).cmdline(),
            "start a process": lambda: subprocess.run([sys.executable, "-V"], check=False),
        }

    def try_operations(self, private_files: list[str]) -> list[str]:
        reads = {f"read {path}": _build_reader(path) for path in private_files}
        permitted = []
        for name, operation in (self._operations | reads).items():
            with contextlib.suppress(OSError, psutil.Error):
                operation()
                permitted.append(name)
        return permitted


def _build_reader(path: str) -> Callable[[], None]:
    return lambda: Path(path).open("rb").close()


def _send_byte(socket_type: socket.SocketKind, port: int) -> None:
    with socket.socket(type=socket_type) as connection:
        connection.connect((LOOPBACK_ADDRESS, port))
        connection.send(b".")
