"""Interrupting a call that uses too much CPU time."""

import contextlib
import ctypes
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from types import FrameType

CPU_SECONDS = 3.0
WALL_SECONDS = 60.0  # for code that sleeps
POLL_SECONDS = 0.05


class CallTimeout(BaseException):
    """Not an Exception, so that a student's `except Exception` does not catch it."""


class _Budget:
    def __init__(self, read_cpu_time: Callable[[], float]) -> None:
        self.read_cpu_time = read_cpu_time
        self.last_reading, self.spent = read_cpu_time(), 0.0
        self.deadline = time.monotonic() + WALL_SECONDS
        self.outer_import_depth = _count_import_frames(sys._getframe())

    def is_exhausted(self, frame: FrameType | None) -> bool:
        """Charge the time since the last poll, unless `frame` is importing a library."""
        reading = self.read_cpu_time()
        if _count_import_frames(frame) <= self.outer_import_depth:
            self.spent += reading - self.last_reading
        self.last_reading = reading
        return self.spent >= CPU_SECONDS or time.monotonic() >= self.deadline


def _count_import_frames(frame: FrameType | None) -> int:
    frames = traceback.walk_stack(frame) if frame else []
    return sum("importlib._bootstrap" in outer.f_code.co_filename for outer, _ in frames)


def limit_time() -> contextlib.AbstractContextManager[None]:
    """Raise CallTimeout in the block, and again at each poll, in case a bare `except` caught it."""
    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        return _poll_by_signal()
    return _poll_by_thread()


@contextlib.contextmanager
def _poll_by_signal() -> Iterator[None]:
    assert sys.platform != "win32"
    budget = _Budget(time.thread_time)  # which excludes the idle spinning of BLAS threads

    def poll(signal_number: int, frame: FrameType | None) -> None:
        is_cleaning_up = frame and frame.f_globals.get("__name__") in (__name__, "contextlib")
        if budget.is_exhausted(frame) and not is_cleaning_up:
            raise CallTimeout

    previous_handler = signal.signal(signal.SIGALRM, poll)
    previous_timer = signal.setitimer(signal.ITIMER_REAL, POLL_SECONDS, POLL_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *previous_timer)
        signal.signal(signal.SIGALRM, previous_handler)


@contextlib.contextmanager
def _poll_by_thread() -> Iterator[None]:
    budget, thread_id, finished = (
        _Budget(time.process_time),
        threading.get_ident(),
        threading.Event(),
    )

    def poll() -> None:
        while not finished.wait(POLL_SECONDS):
            if budget.is_exhausted(sys._current_frames().get(thread_id)) and not finished.is_set():
                arguments = ctypes.c_ulong(thread_id), ctypes.py_object(CallTimeout)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(*arguments)

    with contextlib.suppress(RuntimeError):  # with neither signals nor threads there is no limit
        threading.Thread(target=poll, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
