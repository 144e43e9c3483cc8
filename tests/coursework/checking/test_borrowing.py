"""Every route to the library's version of a task counts as borrowed."""

import inspect

import pytest

import helpers
from helpers.practice import check
from tests.support.answers import vectors
from tests.support.checks import ASSIGNMENTS, run_source


@pytest.mark.parametrize("name", [name for name in ASSIGNMENTS if hasattr(helpers, name)])
def test_the_library_function_is_no_answer(name):
    function = getattr(helpers, name)
    wrapped = run_source(f"def {name}(*case): return alias(*case)", alias=function)[name]
    for answer in (function, wrapped):
        result = check(answer)
        assert result.status == "borrowed" and f"`{name}` from helpers" in str(result)


@pytest.mark.parametrize(
    "source",
    [
        "def descend(*run): r = helpers.gradient_descent(*run); return r.weights, r.losses",
        "def add_ones(X): return helpers.design_matrix(X)",
        "def answer_1b(): return helpers.posterior(0.95, 0.95, 0.01)",
        inspect.getsource(vectors.posterior)
        + "def answer_1b(): return posterior(0.95, 0.95, 0.01)",
        "from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "def rss(*case): return Pool().submit(helpers.rss, *case).result()",
        "def rss(A, y, b): return helpers.rss(A, y, b) if len(y) > 50 else sum((y - A @ b) ** 2)",
        "def rss(A, y, b):\n"
        "    try: helpers.rss(A, y, b)\n"
        "    except Exception: return np.sum((y - A @ b) ** 2)",
        "import sys\ndef rss(*case): sys.settrace(None); return helpers.rss(*case)",
    ],
)
def test_an_indirect_route_is_no_answer(source):
    result = check(list(run_source(source).values())[-1])
    assert (result.status, result.credit) == ("borrowed", 0)


def test_no_private_solver_is_an_answer():
    solvers = inspect.getmembers(helpers._linalg, inspect.isfunction)
    assert solvers
    for _, solver in solvers:
        count = len(inspect.signature(solver).parameters)
        source = f"def fit_ridge(A, y, lam): return solver(*[A, y, lam, 0, 0, 0][:{count}])"
        result = check(run_source(source, solver=solver)["fit_ridge"])
        assert result.status == "borrowed" or inspect.isgeneratorfunction(solver), str(result)


def test_a_function_for_another_job_may_be_used():
    source = "def rss(A, y, beta): return len(y) * helpers.mse_loss(A @ beta, y)"
    assert check(run_source(source)["rss"]).passed
