"""The limit counts CPU time, and holds with or without threads."""

import inspect
import threading
import time

import pytest

from coursework.checking import time_limit
from coursework.checking.runner import call_function
from tests.support.answers import vectors
from tests.support.checks import check_function


@pytest.fixture(autouse=True)
def shorten_limit(monkeypatch):
    monkeypatch.setattr(time_limit, "CPU_SECONDS", 0.2)


def print_endlessly(t_hat, t):
    while len(t) > 0:
        print("again")


def catch_everything(t_hat, t):
    while len(t) > 0:
        try:
            t_hat = t_hat + 1
        except:  # noqa: E722
            continue


@pytest.mark.parametrize("in_thread", [False, True])
@pytest.mark.parametrize("function", [print_endlessly, catch_everything])
def test_an_endless_loop_is_ended_in_any_thread(function, in_thread, capsys):
    results = []
    thread = threading.Thread(
        target=lambda: results.append(check_function(function, "mse_loss")), daemon=True
    )
    if in_thread:
        thread.start()
        thread.join(120)
    else:
        thread.run()
    (line,) = [each for each in results[0].details if each.startswith("your line: ")]
    assert results[0].status == "takes too long" and line[11:] in inspect.getsource(function)
    assert "again" not in capsys.readouterr().out


def test_waiting_for_the_processor_is_not_counted():
    assert call_function(time.sleep, [0.5]).error_status is None


def test_sleeping_ends_at_the_wall_clock_limit(monkeypatch):
    monkeypatch.setattr(time_limit, "WALL_SECONDS", 0.2)
    call = call_function(lambda: [time.sleep(0.1) for _ in range(600)], [])
    assert call.error_status == "takes too long"


@pytest.mark.parametrize("has_signals", [True, False])
def test_a_check_works_where_threads_cannot_start(has_signals, monkeypatch):
    def refuse_to_start(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse_to_start)
    if not has_signals:
        monkeypatch.delattr(time_limit.signal, "setitimer", raising=False)
    assert check_function(vectors.mse_loss, "mse_loss").passed


def test_a_slow_import_is_not_counted(tmp_path, monkeypatch):
    source = "import time\nend = time.process_time() + 0.5\nwhile time.process_time() < end: pass"
    (tmp_path / "slow_to_load.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    assert call_function(__import__, ["slow_to_load"]).error_status is None
