"""A process that outlives the parent just long enough to kill its workers and delete their files.

It reads `add PID` and `remove PID` lines until its input closes, which also happens when the
parent gets SIGKILL. A thread in the worker could not do this: a submission can hold the GIL.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys

import psutil


def get_process_tree(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return [process]


def kill_process_tree(process: psutil.Process) -> None:
    """Kill `process`, its descendants, and the orphans in the process group that it leads."""
    for member in get_process_tree(process):
        with contextlib.suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)


def remove_directory(directory: str) -> None:
    """Delete what a submission left in `directory`, however deep or unreadable."""
    with contextlib.suppress(RecursionError):
        shutil.rmtree(directory, ignore_errors=True)
    if sys.platform != "win32" and os.path.lexists(directory):
        for command in (["/bin/chmod", "-R", "u+rwx"], ["/bin/rm", "-rf"]):
            subprocess.run([*command, directory], capture_output=True, check=False)


def main() -> None:
    processes: dict[str, psutil.Process] = {}
    for line in sys.stdin:
        action, process_id = line.split()
        if action == "remove":
            processes.pop(process_id, None)
        else:
            with contextlib.suppress(psutil.NoSuchProcess):
                processes[process_id] = psutil.Process(int(process_id))
    for process in processes.values():
        kill_process_tree(process)
    remove_directory(sys.argv[1])


if __name__ == "__main__":
    main()
