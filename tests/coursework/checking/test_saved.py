"""A saved notebook's tasks are run one by one, and each zero has its true cause."""

import inspect

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from coursework.course import load_bundled_assignments
from tests.support.answers import vectors
from tests.support.checks import ASSIGNMENTS, check_saved_notebook
from tests.support.notebooks import build_practice_copy, fill_in_answers, find_stubs, get_solutions

MSE = "def mse_loss(t_hat, t):\n    return np.mean((t_hat - t) ** 2)"


def fill_in(number, **sources):
    right = {name: inspect.getsource(getattr(vectors, name)) for name in get_solutions(number)}
    return fill_in_answers(build_practice_copy(number), right | sources)


def find_failures(notebook, number=1, seed=5):
    results = check_saved_notebook(notebook, load_bundled_assignments()[str(number)], seed)
    return {name: result for name, result in results.items() if not result.is_complete}


def insert_below(notebook, text, cell):
    index = next(index for index, other in enumerate(notebook.cells) if text in other.source)
    notebook.cells.insert(index + 1, cell)
    return notebook


@pytest.mark.slow
@pytest.mark.parametrize("number", range(1, 6))
def test_a_mistake_in_any_task_costs_that_task_only(number):
    """The walkthrough's solutions build on one another, so they are the hardest case."""
    for name in get_solutions(number):
        sources = get_solutions(number) | {name: f"def {name}(*arguments:"}
        failures = find_failures(fill_in_answers(build_practice_copy(number), sources), number)
        assert {key: result.status for key, result in failures.items()} == {
            name: "has a syntax error"
        }


def test_a_later_task_gets_a_right_version_of_a_missing_one():
    until = """def descend_until(A, y, start, rate, tolerance, limit, objective="mse"):
    losses = descend(A, y, start, rate, limit, objective)[1]
    ends = (n for n in range(limit) if should_stop(losses[: n + 1], 10, tolerance))
    return descend(A, y, start, rate, next(ends, limit), objective)"""
    failures = find_failures(fill_in(2, descend="import math", descend_until=until), 2)
    assert list(failures) == ["descend"] and failures["descend"].status == "not attempted"


@pytest.mark.parametrize(
    "source",
    [
        f"%%time\n{MSE}",
        f"%matplotlib inline\n!echo hello\n{MSE}",
        f"import no_such_package\n{MSE}\nwhile True: pass",
        f"{MSE}\ndef broken(:",
        f"{MSE}\ndef deep(): return {'-' * 100_000}1",
        "POWER: int = 1\nPOWER += 1\n" + MSE.replace("** 2", "** POWER"),
        "P = {}\nfor n in (1, 2):\n    P[n] = n\n" + MSE.replace("** 2", "** P[2]"),
        "try:\n    from numpy import mean\nexcept ImportError:\n    pass\n"
        + MSE.replace("np.", ""),
        "from numpy import *\n" + MSE.replace("np.", ""),
        "mse_loss = lambda a, b: np.mean((a - b) ** 2)",
        "best = 2\n" + MSE.replace("** 2", "** best"),
        f"from helpers import mse_loss\n{MSE}",
        MSE.replace("    return", "    display(t.shape)\n    %timeit t\n    return"),
        MSE.replace("    return", "    %time mse =") + "\n    return mse",
        "%%capture out\n%%time\n%time POWER = 2\n" + MSE.replace("** 2", "** POWER"),
        "class Mine: pass\nmine = Mine()\nmine.n = 2\n" + MSE.replace("** 2", "** mine.n"),
        "from __future__ import annotations\n" + MSE.replace("t):", "t: Unknown):"),
        f"%%prun -q\n{MSE}",
        "%pylab inline\n" + MSE.replace("np.", ""),
        f"{MSE}\nmse_loss = mse_loss(np.ones(2), np.zeros(2))",
        "def table(e): return e**2\ndef mse_loss(a, b): return table(a - b).mean()",
    ],
)
def test_what_passes_in_the_notebook_passes_in_marking(source):
    assert find_failures(fill_in(1, mse_loss=source)) == {}


@pytest.mark.parametrize("position", ["def rss(", "checked(rss", "progress(TASKS"])
def test_a_later_variable_with_a_tasks_name_costs_nothing(position):
    notebook = insert_below(fill_in(3), position, new_code_cell("rss = np.array([1.0, 2.0])"))
    assert find_failures(notebook, 3) == {}


def test_a_helper_outlives_a_given_variable_of_its_name():
    sources = {
        "add_ones": "def A(e): return e @ e\n" + get_solutions(3)["add_ones"],
        "rss": "def rss(B, y, beta): return A(y - B @ beta)",
    }
    assert find_failures(fill_in(3, **sources), 3) == {}


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("from no_such import mean\n" + MSE.replace("np.", ""), "needs an import", "no_such"),
        (
            "import no_such as m\nf = m.f\n" + MSE.replace("np.mean", "f"),
            "needs an import",
            "no_such",
        ),
        ("from no_such import *\n" + MSE.replace("np.", ""), "needs an import", "no_such"),
        ("from no_such import fast\n@fast\n" + MSE, "needs an import", "no_such"),
        (MSE.replace("    return", "    import no_such\n    return"), "needs an import", "no_such"),
        ("n = int(open('n.txt').read())\n" + MSE.replace("** 2", "** n"), "raises", "n.txt"),
        (f"%%timeit\n{MSE}", "is in a cell", "%%timeit"),
        (MSE.replace("mse_loss", "mse_los"), "is misspelt", "`mse_los`"),
        ("def mean(e:\n" + MSE.replace("np.", ""), "has a syntax error", "def mean(e:"),
    ],
)
def test_a_zero_names_its_cause(source, status, words):
    failures = find_failures(fill_in(1, mse_loss=source))
    assert list(failures) == ["mse_loss"]
    assert failures["mse_loss"].status.startswith(status) and words in str(failures["mse_loss"])


@pytest.mark.parametrize(
    ("create_cell", "words"), [(new_markdown_cell, "Markdown"), (new_raw_cell, "raw")]
)
def test_a_definition_outside_a_code_cell_is_named(create_cell, words):
    notebook = fill_in(1, mse_loss=find_stubs(build_practice_copy(1))["mse_loss"].source)
    (result,) = find_failures(insert_below(notebook, "def mse_loss", create_cell(MSE))).values()
    assert f"is in a {words} cell" in str(result)


def test_a_number_computed_by_the_library_outside_the_function_is_borrowed():
    source = "import helpers\np = helpers.posterior(0.95, 0.95, 0.01)\ndef answer_1b(): return p"
    assert find_failures(fill_in(5, answer_1b=source), 5)["answer_1b"].status == "borrowed"


def test_answers_memorised_from_the_practice_checks_fail_on_another_seed():
    record = ASSIGNMENTS["true_negative"].record_task("true_negative", 0)
    seen = {
        tuple(case): call.output for case, call in zip(record.cases, record.expected, strict=True)
    }
    notebook = fill_in(1, true_negative=f"def true_negative(*case):\n    return {seen}[case]")
    assert find_failures(notebook, seed=0) == {}
    assert list(find_failures(notebook, seed=1)) == ["true_negative"]
