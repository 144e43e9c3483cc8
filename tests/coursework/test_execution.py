"""The executor, and its scratch directory."""

import pytest

from coursework import execution
from coursework.execution import ExecutionError, create_scratch_directory, execute_notebook
from tests.support.cells import create_code, create_notebook, create_output


def get_texts(cell):
    return [
        each.get("text") or each.get("ename") or each.data["text/plain"] for each in cell.outputs
    ]


@pytest.mark.slow
def test_execution_stops_at_the_first_error_and_keeps_earlier_outputs(tmp_path):
    notebook = create_notebook(
        create_code("handle = display('old', display_id=True)"),
        create_code("handle.update('new'); print(seed, flush=True); print(seed)"),
        create_code("1 / 0", tags=["raises-exception"]),
        create_code("missing"),
        create_code("1", outputs=[create_output("text/plain", "stale")]),
    )
    with pytest.raises(ExecutionError, match="begins `missing` failed: name 'missing'"):
        execute_notebook(notebook, tmp_path, setup_code="seed = 7")
    expected = [["'new'"], ["7\n7\n"], ["ZeroDivisionError"], ["NameError"], []]
    assert list(map(get_texts, notebook.cells)) == expected
    assert [cell.execution_count for cell in notebook.cells] == [1, 2, 3, 4, None]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "reason"),
    [("import time; time.sleep(60)", "timed out after 1 s"), ("import os; os._exit(1)", "died")],
)
def test_timeout_and_dead_kernel_raise_even_if_errors_are_allowed(source, reason, tmp_path):
    notebook, timeout = create_notebook(create_code(source)), 1 if "sleep" in source else 60
    with pytest.raises(ExecutionError, match=reason):
        execute_notebook(notebook, tmp_path, allow_errors=True, cell_timeout=timeout)


@pytest.mark.slow
def test_slow_cell_after_an_allowed_error_is_interrupted(tmp_path, monkeypatch):
    monkeypatch.setattr(execution, "TIMEOUT_AFTER_ERROR_SECONDS", 3)
    sources = "1 / 0", "import time\nwhile True: time.sleep(0.1)", "print('reached')"
    notebook = create_notebook(*map(create_code, sources))
    execute_notebook(notebook, tmp_path, allow_errors=True)
    assert get_texts(notebook.cells[2]) == ["reached\n"]


def test_scratch_directory_has_only_modules_and_named_inputs(tmp_path):
    for name in [
        "work/a.csv",
        "work/unnamed.csv",
        "work/module.py",
        "work/set/b.csv",
        "data/c.csv",
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    notebook = create_notebook(create_code("""f("a.csv", 'set', "../data/c.csv", "..", "\0")"""))
    with create_scratch_directory(notebook, tmp_path / "work") as directory:
        copies = {path.read_text() for path in directory.parent.rglob("*") if path.is_file()}
        assert (directory / "../data/c.csv").exists()
    assert copies == {"work/a.csv", "work/module.py", "work/set/b.csv", "data/c.csv"}
    assert not directory.exists()
