"""The process that runs a submission's code, and the server that forks it on Linux.

Both start from a new interpreter, and the server receives no request, so a worker inherits nothing
of the parent or of another submission. Each message is one line of JSON.
"""

import contextlib
import gc
import importlib
import json
import os
import pkgutil
import random
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn

import psutil

from coursework.grading.sandbox.policy import build_read_policy

MAX_OPEN_FILES = 64


@dataclass(frozen=True)
class WorkerSettings:
    """The command-line argument of this module, as JSON."""

    use_fork: bool
    confined: bool
    user_id: int | None
    private_paths: list[str]
    preloaded_modules: list[str]
    workers_directory: str
    memory_bytes: int
    file_bytes: int


Confinement = Callable[[Path], None]


def main() -> None:
    settings = WorkerSettings(**json.loads(sys.argv[1]))
    # Whatever a library or a submission prints must not reach the parent's pipe.
    input_descriptor, output_descriptor = os.dup(0), os.dup(1)
    _redirect_to_null(0, 1)
    confine_process = prepare_confinement(settings)
    for name in settings.preloaded_modules:
        with contextlib.suppress(ImportError):  # a submission that needs it gets the error
            importlib.import_module(name)
    if settings.use_fork:
        os.close(output_descriptor)
        input_descriptor, output_descriptor = fork_workers(input_descriptor)
    run_worker(input_descriptor, output_descriptor, settings, confine_process)


def prepare_confinement(settings: WorkerSettings) -> Confinement:
    """Return the function that confines a worker to the directory that it is given."""
    if not settings.confined:
        return _prepare_user_confinement() if settings.user_id else lambda directory: None
    package_names = {name.partition(".")[0] for name in settings.preloaded_modules}
    policy = build_read_policy(package_names, map(Path, settings.private_paths))
    if sys.platform == "darwin":
        from coursework.grading.sandbox.seatbelt import apply_profile, build_profile

        return lambda directory: apply_profile(build_profile(policy, directory))
    if sys.platform != "linux":
        raise OSError(f"there is no sandbox for the platform {sys.platform}")
    from coursework.grading.sandbox.landlock import LandlockSandbox
    from coursework.grading.sandbox.seccomp import restrict_system_calls

    landlock = LandlockSandbox(policy, Path(settings.workers_directory))

    def confine_process(directory: Path) -> None:
        landlock.confine_process(directory)
        restrict_system_calls()

    return confine_process


def _prepare_user_confinement() -> Confinement:
    """File permissions replace Landlock. seccomp still applies, if the container offers it."""

    def confine_process(directory: Path) -> None:
        with contextlib.suppress(OSError, RuntimeError):
            from coursework.grading.sandbox.seccomp import restrict_system_calls

            restrict_system_calls()

    return confine_process


def fork_workers(control_descriptor: int) -> tuple[int, int]:
    """Fork for each pair of pipe descriptors that the parent sends. Return it, in the child."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the workers
    gc.freeze()  # or each worker's garbage collector would copy the shared pages
    with socket.socket(fileno=control_descriptor) as control:
        while descriptors := socket.recv_fds(control, 1, 2)[1]:
            if os.fork() == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.setsid()
                return descriptors[0], descriptors[1]
            for descriptor in descriptors:
                os.close(descriptor)
    os._exit(0)


def run_worker(
    input_descriptor: int,
    output_descriptor: int,
    settings: WorkerSettings,
    confine_process: Confinement,
) -> NoReturn:
    """Enter the sandbox, report the process id, and serve requests until the pipe closes."""
    requests, responses = os.fdopen(input_descriptor, "rb"), os.fdopen(output_descriptor, "wb")
    try:
        directory = Path(json.loads(requests.readline()))
        _enter_directory(directory)
        _set_resource_limits(settings)
        if settings.user_id:
            _switch_user(settings.user_id, directory)
        confine_process(directory)
        _seed_global_generators()
        _redirect_to_null(2)
        write_message(responses, os.getpid())
        _serve_requests(requests, responses)
    except Exception:
        traceback.print_exc()  # reaches the parent's log only if start-up failed
    finally:
        os._exit(0)  # without waiting for a submission's threads or exit handlers


def _serve_requests(requests: IO[bytes], responses: IO[bytes]) -> None:
    """The first request creates an object. Each later one calls a method of it."""
    factory_name, arguments = json.loads(requests.readline())
    target = pkgutil.resolve_name(factory_name)(*arguments)
    write_message(responses, None)
    for line in requests:
        method_name, arguments = json.loads(line)
        write_message(responses, getattr(target, method_name)(*arguments))


def write_message(pipe: IO[bytes], message: object) -> None:
    pipe.write(json.dumps(message).encode() + b"\n")
    pipe.flush()


def _redirect_to_null(*descriptors: int) -> None:
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null_descriptor, descriptor)
    os.close(null_descriptor)


def _enter_directory(directory: Path) -> None:
    os.chdir(directory)
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], str(directory)))
    tempfile.tempdir = str(directory)


def _set_resource_limits(settings: WorkerSettings) -> None:
    """Have the kernel refuse what could exhaust the machine between two of the parent's polls."""
    if sys.platform == "win32":
        return
    import resource

    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: settings.file_bytes + 1,  # so that the parent sees the excess
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
    }
    if sys.platform == "linux":
        limits[resource.RLIMIT_DATA] = psutil.Process().memory_info().data + settings.memory_bytes
    for kind, limit in limits.items():
        hard_limit = resource.getrlimit(kind)[1]
        if hard_limit == resource.RLIM_INFINITY or limit < hard_limit:
            resource.setrlimit(kind, (limit, limit))


def _switch_user(user_id: int, directory: Path) -> None:
    os.chown(directory, user_id, user_id)
    os.setgroups([])
    os.setgid(user_id)
    os.setuid(user_id)


def _seed_global_generators() -> None:
    """Make code that draws from the global generators give the same result in every run."""
    random.seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)


if __name__ == "__main__":
    main()
