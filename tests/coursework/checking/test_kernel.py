"""In a kernel, every result comes from code that passed, whatever the names and the order."""

import inspect
import re

import pytest

from tests.support.answers import vectors
from tests.support.notebooks import build_practice_copy, fill_in_answers, get_solutions
from tests.support.shell import list_code_cells, run_cells

pytestmark = pytest.mark.slow
with_and_without_ids = pytest.mark.parametrize("with_ids", [True, False], ids=["ids", "no-ids"])
IMPORTS = "practice-1", "import numpy as np\nfrom helpers.practice import checked, progress"
MSE = "def mse_loss(t_hat, t):\n    return np.mean((t_hat - t) ** 2)"
CHECK = "practice-3", "mse_loss = checked(mse_loss)"
PROGRESS = "practice-9", "progress('mse_loss mse_vs_order', globals())"


def find_cell_index(cells, text):
    return next(index for index, (_, source) in enumerate(cells) if text in source)


@with_and_without_ids
@pytest.mark.parametrize(
    ("edit", "is_right"),
    [
        ("def rss(A, y, beta): return square(y - A @ beta).mean()", False),
        ("def rss(A, y, beta): return [sum(square(y - A @ beta))]", True),
        ("def square(e): return abs(e)", False),
        ("def square(e): return e * e", True),
        ("rss = np.ones(3) @ np.ones(3)", True),
        ("square = 7", True),
    ],
)
def test_an_edit_after_the_check_is_never_used_unchecked(edit, is_right, with_ids, tmp_path):
    answer = "def square(e): return e**2\ndef rss(A, y, beta): return square(y - A @ beta).sum()"
    notebook = fill_in_answers(build_practice_copy(3), get_solutions(3) | {"rss": answer})
    cells = list_code_cells(notebook, with_ids)
    index = find_cell_index(cells, "checked(rss") + 1
    cells.insert(index, ("added" if with_ids else None, edit))
    printed = run_cells(cells, tmp_path)
    below = "".join(printed[index:])
    assert ("174.85" in below) == is_right
    assert ("✗ rss: wrong value" in printed[index + 1]) != is_right
    assert ("✓ rss: passed" in printed[-1]) == is_right
    assert bool(list(tmp_path.glob("*.pdf"))) == is_right


def test_an_answer_whose_check_is_skipped_is_checked_all_the_same(tmp_path):
    wrong = ("answer-2", MSE.replace("mean", "sum"))
    printed = run_cells(
        [IMPORTS, wrong, ("practice-4", "print(mse_loss([1, 2], [0, 0]))")], tmp_path
    )
    assert printed[-1] == "Raised: ✗ mse_loss: wrong value. Run its check to see why.\n"


@with_and_without_ids
@pytest.mark.parametrize("earlier", ["", "def mse_loss(t_hat, t): ...", MSE])
@pytest.mark.parametrize(
    ("source", "headline", "words"),
    [
        (MSE.replace("mse_loss", "mse_los"), "is misspelt", "You defined `mse_los`"),
        (MSE.replace("):", ")"), "has a syntax error", "line 1"),
    ],
)
def test_the_check_and_the_progress_list_agree(
    source, headline, words, earlier, with_ids, tmp_path
):
    cells = [IMPORTS, ("answer-2", earlier), CHECK, ("answer-2", source), CHECK, PROGRESS]
    cells += [("answer-2", MSE), CHECK, PROGRESS]
    printed = run_cells([(key if with_ids else None, text) for key, text in cells], tmp_path)
    assert f"✗ mse_loss: {headline}" in printed[4] and words in printed[4]
    assert printed[5].startswith(f"✗ mse_loss: {headline}\n")
    assert printed[7] == "✓ mse_loss: passed\n" and printed[8].startswith(printed[7])


def test_a_helper_with_a_similar_name_does_not_undo_a_pass(tmp_path):
    helper = "added", "def mse_loss2(a, b): return 0"
    printed = run_cells([IMPORTS, ("answer-2", MSE), CHECK, helper, CHECK], tmp_path)
    assert printed[-1] == "✓ mse_loss: passed\n"


def test_after_a_restart_the_missing_cell_is_named(tmp_path):
    answer = "def mse_vs_order(*data):\n    return mse_loss(*data[:2])"
    check = "practice-5", "mse_vs_order = checked(mse_vs_order)"
    *_, said, listed = run_cells([IMPORTS, ("answer-4", answer), check, PROGRESS], tmp_path)
    headline = "✗ mse_vs_order: run the cell of `mse_loss` first"
    assert headline in said and listed.splitlines()[:2] == ["✗ mse_loss: not run", headline]


def test_each_side_keeps_its_own_names_but_shares_the_settings(tmp_path):
    cells = [
        IMPORTS,
        ("practice-2", "RATE = 1\ndef scale(x): return RATE * x"),
        ("added", "def scale(x): return -x\nRATE = 5"),
        ("added-too", "print(scale(2))"),
        ("practice-4", "print(scale(2))"),
        ("practice-2", "RATE = 1\ndef scale(x): return RATE + x"),  # an edit of a given cell
        ("practice-4", "print(scale(2))"),
    ]
    assert re.findall(r"-?\d+", "".join(run_cells(cells, tmp_path))) == ["-2", "10", "3"]


@with_and_without_ids
def test_a_scratch_variable_never_replaces_the_notebooks_data_in_silence(with_ids, tmp_path):
    cells = list_code_cells(fill_in_answers(build_practice_copy(4), vectors), with_ids)
    index = find_cell_index(cells, "checked(ridge_cost") + 1
    scratch = [(cells[0][0] and "added", text) for text in ("y = 2 * np.ones(12)", "print(y[0])")]
    *_, note, own, result = run_cells([*cells[:index], *scratch, cells[index]], tmp_path)
    assert own == "2.0\n"
    assert "37.78" in result and not note if with_ids else "has changed `y`" in note


def test_check_works_in_a_readers_own_notebook(tmp_path):
    source = inspect.getsource(vectors.rss) + "from helpers.practice import check\ncheck(rss)"
    printed = run_cells([(None, "import numpy as np"), (None, source)], tmp_path)
    assert printed[-1].count("✓ rss: passed") == 1
