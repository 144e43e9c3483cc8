"""Every output follows the cells above it, and running a cell again changes nothing.

`dependencies/0N.toml` holds what is particular to notebook N. At the top level, `twins` names the
`helpers` functions that do the job of a function on the page under another name. A table for a
task may give `result`, an expression that replaces `perturb_result(result)`, and `unchanged`,
source fragments of the cells that read the changed values but rightly show the same output.
"""

import ast
import contextlib
import functools
import inspect
import numbers
import re
import tomllib
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import helpers
from coursework.notebook import find_tagged_cells
from tests.support.dataflow import compute_fingerprint, find_assigned_names, find_reachable_names
from tests.support.in_process import NotebookRun, find_cell_index, get_code_cells, read_walkthrough

pytestmark = pytest.mark.slow
each_notebook = pytest.mark.parametrize("number", range(1, 6))


def read_dependencies(number):
    path = Path(__file__).parent / "dependencies" / f"{number:02}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def find_function_names(cell):
    return [node.name for node in ast.parse(cell.source).body if isinstance(node, ast.FunctionDef)]


def find_task_names(number):
    cells = find_tagged_cells(read_walkthrough(number), "solution")
    return [find_function_names(cell)[0] for cell in cells]


def find_library_section(notebook):
    headings = [cell.source.startswith("## With a library") for cell in notebook.cells]
    assert headings.count(True) == 1, 'one cell must start with "## With a library"'
    return headings.index(True)


def reject_call(*arguments, **keywords):
    raise AssertionError('a `helpers` twin of a page function was called before "With a library"')


def find_twins(number):
    cells = get_code_cells(read_walkthrough(number))
    page_functions = {name for _, cell in cells for name in find_function_names(cell)}
    names = [*page_functions & set(helpers.__all__), *read_dependencies(number)["twins"]]
    return [inspect.unwrap(getattr(helpers, name)) for name in names]


@pytest.fixture(scope="module")
def get_baseline(tmp_path_factory):
    @functools.cache
    def run_walkthrough(number):
        """Run All, and fail if a library twin runs before the library section."""
        run = NotebookRun(read_walkthrough(number), tmp_path_factory.mktemp("run"))
        twins, stop = find_twins(number), find_library_section(run.notebook)
        for index, cell in get_code_cells(run.notebook):
            with pytest.MonkeyPatch.context() as patch:
                if index < stop and "write_report(" not in cell.source:
                    for twin in twins:  # its code also reaches an explorer's default argument
                        patch.setattr(twin, "__code__", reject_call.__code__)
                run.run_cell(index)
        return run

    return run_walkthrough


@contextlib.contextmanager
def restore_state(run):
    with mock.patch.dict(run.variables), mock.patch.dict(run.outputs):
        yield run


def fingerprint_variables(run, names):
    return {name: compute_fingerprint(run.variables.get(name)) for name in names}


@each_notebook
def test_running_each_cell_twice_and_then_in_reverse_changes_nothing(
    number, get_baseline, tmp_path
):
    baseline = get_baseline(number)
    cells = dict(get_code_cells(baseline.notebook))
    run = NotebookRun(baseline.notebook, tmp_path)
    changed_cells = []
    for index in [*sorted([*cells, *cells]), *reversed(cells)]:
        if run.run_cell(index) != baseline.outputs[index]:
            changed_cells.append(index)
    assert changed_cells == []

    assigned = [name for cell in cells.values() for name in find_assigned_names(cell.source)]
    names = [name for name in assigned if assigned.count(name) == 1]  # not the loop variables
    actual, expected = fingerprint_variables(run, names), fingerprint_variables(baseline, names)
    assert [name for name in names if actual[name] != expected[name]] == []


def perturb_result(result):
    """Return a different value of the same type and shape, which later cells can still use."""
    if isinstance(result, tuple):
        return tuple(map(perturb_result, result))
    if isinstance(result, bool | np.bool_):
        return not result
    if isinstance(result, numbers.Number):
        return result // 2 if isinstance(result, numbers.Integral) else result * 4 / 5
    if np.issubdtype(result.dtype, np.floating):
        return result * np.linspace(0.9, 0.6, result.size).reshape(result.shape)
    return np.roll(result, 1, axis=0)


def perturb_function(function, expression):
    @functools.wraps(function)
    def call_perturbed(*arguments, **keywords):
        result = function(*arguments, **keywords)
        return eval(expression, {"np": np, "perturb_result": perturb_result, "result": result})

    return call_perturbed


@pytest.mark.parametrize(
    ("number", "task"), [(n, task) for n in range(1, 6) for task in find_task_names(n)]
)
def test_changing_a_solution_changes_each_dependent_output(number, task, get_baseline):
    """An output without a digit is a verdict, which may rightly survive a change."""
    options = read_dependencies(number).get(task, {})
    with restore_state(get_baseline(number)) as run:
        start, stop = (
            find_cell_index(run.notebook, f"def {task}("),
            find_library_section(run.notebook),
        )
        sources = {index: cell.source for index, cell in get_code_cells(run.notebook)}
        reachable = {
            index: find_reachable_names(sources[index], run.variables) for index in sources
        }
        expression = options.get("result", "perturb_result(result)")
        run.variables[task] = perturb_function(run.variables[task], expression)

        changed_names, changed_cells, unchanged_cells = {task}, [], []
        for index, source in sources.items():
            names = find_assigned_names(source)
            is_dependent = start < index < stop and (reachable[index] - names) & changed_names
            if not is_dependent or "write_report(" in source:
                continue
            outputs, values = run.outputs[index], fingerprint_variables(run, names)
            if run.run_cell(index) != outputs:
                changed_cells.append(index)
            elif re.search(r"\d", "".join(outputs)):
                unchanged_cells.append(index)
            new_values = fingerprint_variables(run, names)
            changed_names |= {name for name in names if new_values[name] != values[name]}

    exempt = [find_cell_index(run.notebook, fragment) for fragment in options.get("unchanged", [])]
    assert changed_cells, f"no output follows {task}"
    assert [sources[index] for index in unchanged_cells if index not in exempt] == []
    assert [sources[index] for index in exempt if index not in unchanged_cells] == []


@each_notebook
def test_no_library_twin_runs_before_the_library_section(number, get_baseline):
    run = get_baseline(number)  # which raises if one does
    stop = find_library_section(run.notebook)
    assert min(run.explorers) < stop
    outputs = [text for index, texts in run.outputs.items() if index < stop for text in texts]
    assert not re.search(r"`helpers\b.*agree to", "\n".join(outputs))
