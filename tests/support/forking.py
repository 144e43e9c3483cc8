"""New processes that are forked from a server, which has already imported `preloaded.py`."""

import atexit
import contextlib
import multiprocessing
import multiprocessing.forkserver
import os
import runpy
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from jupyter_client.provisioning import local_provisioner

CAN_FORK = sys.platform == "linux"  # Windows has no fork, and macOS's libraries do not survive one
CONTEXT = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")


def start_fork_server():
    if CAN_FORK:
        CONTEXT.set_forkserver_preload(["tests.support.preloaded"])
        with contextlib.chdir(Path(__file__).parents[2]):  # where the server finds `tests`
            multiprocessing.forkserver.ensure_running()


def stop_fork_server():
    """Wait for the server, so that `time` counts the CPU time of its children."""
    if CAN_FORK:
        for process in multiprocessing.active_children():  # the server ends after its last child
            process.kill()
        multiprocessing.forkserver._forkserver._stop()


def call_in_new_process(function, *arguments):
    start_fork_server()
    with ProcessPoolExecutor(1, CONTEXT) as pool:
        return pool.submit(function, *arguments).result()


class ForkedKernel:
    """A real IPython kernel, with the part of Popen's interface that jupyter_client uses."""

    stdin = stdout = stderr = None

    def __init__(self, command, cwd, env, **options):
        start_fork_server()
        arguments = command[command.index("-m") + 1 :]
        self.process = CONTEXT.Process(target=_run_module, args=(arguments, cwd, env))
        self.process.start()
        self.pid, self.kill = self.process.pid, self.process.kill
        while os.getpgid(self.pid) != self.pid:  # or jupyter_client would signal our process group
            time.sleep(0.005)

    def poll(self):
        return self.process.exitcode

    def wait(self):
        self.process.join()
        return self.poll()


def _run_module(arguments, working_directory, environment):
    os.setsid()
    os.chdir(working_directory)
    os.environ.clear()
    os.environ.update(environment)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__")


def _exit_with_parent():
    multiprocessing.parent_process().join()
    os._exit(1)


def fork_kernels(patch):
    if CAN_FORK:
        patch.setattr(local_provisioner, "launch_kernel", ForkedKernel)


def fork_later_kernels():
    """For a Jupyter server's configuration: the first kernel starts as usual, and the rest fork."""
    launch_kernel = local_provisioner.launch_kernel

    def launch_first_kernel(*arguments, **options):
        local_provisioner.launch_kernel = ForkedKernel
        return launch_kernel(*arguments, **options)

    if CAN_FORK:
        local_provisioner.launch_kernel = launch_first_kernel
        atexit.register(stop_fork_server)
