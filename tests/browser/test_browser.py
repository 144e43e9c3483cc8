"""The notebooks in a real JupyterLab."""

import os
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from coursework.bundled import NOTEBOOKS
from coursework.display.explorer import WIDGET_VIEW
from tests.support.answers import vectors
from tests.support.jupyterlab import BROWSER, browser_page, choose, jupyter_lab
from tests.support.notebooks import (
    apply_settings,
    build_practice_copy,
    fill_in_answers,
    find_stubs,
    find_tagged_cells,
    get_solutions,
    load_walkthrough,
)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not BROWSER and not os.environ.get("CI"), reason="Chromium is not on PATH"),
]
expect.set_options(timeout=60_000)
TOO_WIDE = """[...document.querySelectorAll(".jp-CodeCell .cm-scroller")]
  .filter(editor => editor.scrollWidth > editor.clientWidth).map(editor => editor.innerText)"""
OPEN_NOTEBOOK = """async path => {
  window.panel = await jupyterapp.commands.execute("docmanager:open", {path});
  await panel.sessionContext.ready;
  await panel.sessionContext.session.kernel.info;
}"""
CLOSE_NOTEBOOK = """async () => {
  await panel.sessionContext.shutdown();
  panel.dispose();
}"""
# Each editor measures itself at every frame, which is a quarter of the browser's work.
FIVE_FRAMES_A_SECOND = """
requestAnimationFrame = callback =>
  setTimeout(() => callback(performance.now()), 200 - Date.now() % 200);
cancelAnimationFrame = handle => clearTimeout(handle);
"""
FORK_LATER_KERNELS = f"""
import sys
sys.path.append({str(Path(__file__).parents[2])!r})
from tests.support.forking import fork_later_kernels
fork_later_kernels()
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def server(home):
    (home / "jupyter_server_config.py").write_text(FORK_LATER_KERNELS, "utf-8")
    with jupyter_lab(home) as address:
        yield address


@pytest.fixture(scope="module")
def shared_page(server):
    with browser_page() as page:
        page.add_init_script(FIVE_FRAMES_A_SECOND)
        page.goto(f"{server[0]}lab?token={server[1]}")
        page.locator(".jp-Launcher").wait_for()
        yield page


@pytest.fixture
def page(server, shared_page):
    """JupyterLab takes seconds to load, so each test opens its notebook in the same page."""
    shared_page.set_viewport_size({"width": 1400, "height": 1000})
    yield shared_page
    shared_page.keyboard.press("Escape")  # closes any menu or dialog that a failure has left
    shared_page.evaluate(CLOSE_NOTEBOOK)


def open_notebook(page, name):
    page.evaluate(OPEN_NOTEBOOK, name)
    page.get_by_text("| Idle").wait_for()


def test_the_token_is_on(server, shared_page):
    with shared_page.context.browser.new_context() as without_cookies:
        assert without_cookies.request.get(f"{server[0]}api/contents").status == 403


def store(notebook, home, name):
    nbformat.write(notebook, home / "work" / name)
    return name


def remove_prose(notebook):
    """Markdown cells take most of the time to open a notebook, and the kernel never sees them."""
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return notebook


def cell_with(page, text):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text))


def retype(page, text, source):
    """JupyterLab may still be scrolling when the keys arrive, so look at what they did."""
    editor = cell_with(page, text).locator(".cm-content").element_handle()
    for _ in range(5):
        editor.click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(source)
        if editor.text_content() == source.replace("\n", ""):
            return
    raise AssertionError(editor.text_content())


def run_all(page, until):
    """Return once `until` is on the page, and the last cell has had its turn."""
    choose(page, "Run", "Run All Cells")
    expect(until.first).to_be_attached()
    wait_for_last_cell(page)


def wait_for_last_cell(page):
    expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)


def assert_run_all_and_a_slider_work(name, home, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    open_notebook(page, name)
    expect(page.locator(".jp-RenderedImage img").last).to_be_attached()
    expect(page.locator(".jupyter-widgets")).to_have_count(0)

    choose(page, "Run", "Run All Cells")
    pictures = page.locator("img.widget-image")
    expect(pictures).to_have_count(2 if "bayes" in name else 1)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.locator("mjx-merror")).to_have_count(0)
    expect(page.get_by_text("official Jupyter news")).to_have_count(0)

    assert page.evaluate(TOO_WIDE) == []

    before = pictures.first.screenshot()
    address = pictures.first.get_attribute("src")
    page.locator(".noUi-handle").first.press("ArrowLeft")
    expect(pictures.first).not_to_have_attribute("src", address)
    assert pictures.first.screenshot() != before

    # A student's saved copy must reopen with the still, not with a dead widget.
    copy = home / "work" / name
    saved_at = copy.stat().st_mtime_ns
    with page.expect_response(lambda reply: reply.request.method == "PUT" and name in reply.url):
        choose(page, "File", "Save Notebook")
    assert copy.stat().st_mtime_ns > saved_at
    assert WIDGET_VIEW not in copy.read_text("utf-8")


@pytest.mark.parametrize("number", [1, 3, 4, 5])  # the next test starts with notebook 2
def test_run_all_then_move_a_slider(number, home, page):
    assert_run_all_and_a_slider_work(NOTEBOOKS[number - 1].name, home, page)


def test_a_refused_file_leaves_no_old_result_in_a_warm_kernel(home, page):
    number = 2
    (home / "work" / "wrong.csv").write_text("fruit,price\napple,1\npear,2\n")
    assert_run_all_and_a_slider_work(NOTEBOOKS[number - 1].name, home, page)
    wait_for_last_cell(page)
    reports = {path: path.stat().st_mtime_ns for path in (home / "work").glob("*.pdf")}
    assert reports

    (settings,) = find_tagged_cells(
        apply_settings(load_walkthrough(number), DATA_FILE="wrong.csv"), "parameters"
    )
    retype(page, "STUDENT_NUMBER = ", settings.source)
    shown = page.locator(".jp-OutputArea-output:not([data-mime-type='application/javascript'])")
    run_all(page, until=shown.filter(has_text="wrong.csv"))
    expect(shown.first).to_be_in_viewport()

    # Whichever cells the kernel did not drop, and any that the reader runs anyway, refuse.
    for text in ("with figure(", "write_report("):
        cell_with(page, text).last.locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        expect(cell_with(page, text).last).to_contain_text("No result here")
    assert [text for text in shown.all_text_contents() if "wrong.csv" not in text] == []
    assert reports == {path: path.stat().st_mtime_ns for path in (home / "work").glob("*.pdf")}


def run_cell(page, text):
    cell_with(page, text).last.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    return cell_with(page, text).last


def test_run_all_stops_at_a_skipped_task_and_the_progress_list_agrees(home, page):
    notebook = fill_in_answers(build_practice_copy(1), vectors, skip=["split_train_test"])
    open_notebook(page, store(notebook, home, "skipped.ipynb"))
    next_up = page.get_by_text("Next up: split_train_test").first
    run_all(page, until=next_up)
    expect(next_up).to_be_in_viewport()
    progress = run_cell(page, "import progress")
    expect(progress).to_contain_text("✓ true_negative: passed")
    expect(progress).to_contain_text("✗ split_train_test: not attempted")


def test_helpers_with_our_names_run_through_in_a_renamed_copy(home, page):
    ridge_cost = """def cost(A, y, theta, lam):
    return (np.sum((A @ theta - y) ** 2) + lam * theta[1:] @ theta[1:]) / (2 * len(y))
def gradient(A, y, theta, lam):
    return ((A @ theta - y) @ A + lam * np.r_[0, theta[1:]]) / len(y)
def table(*case):
    return cost(*case), gradient(*case)
def ridge_cost(A, y, theta, lam):
    return table(A, y, theta, lam)"""
    notebook = fill_in_answers(
        build_practice_copy(4), get_solutions(4) | {"ridge_cost": ridge_cost}
    )
    open_notebook(page, store(remove_prose(notebook), home, "helpers.ipynb"))
    choose(page, "File", "Rename Notebook…")
    page.locator(".jp-Dialog input").fill("renamed.ipynb")
    with page.expect_response(lambda reply: reply.request.method == "PATCH"):
        page.keyboard.press("Enter")
    store(build_practice_copy(4), home, "helpers.ipynb")  # a blank copy under the old name
    run_all(page, until=page.get_by_text("6 of 6 tasks pass."))
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)


def test_a_helper_that_is_broken_after_the_check_reaches_no_result(home, page):
    notebook = fill_in_answers(build_practice_copy(3), vectors, skip=["error_rate"])
    stub = find_stubs(notebook)["error_rate"]
    stub.source = "def error_rate(z, z_hat):\n    return count_wrong(z, z_hat) / len(z)"
    helper = "def count_wrong(a, b):\n    return np.sum(a != b)"
    notebook.cells.insert(notebook.cells.index(stub), nbformat.v4.new_code_cell(helper))
    open_notebook(page, store(remove_prose(notebook), home, "broken.ipynb"))
    run_all(page, until=page.get_by_text("6 of 6 tasks pass."))
    (report,) = (home / "work").glob("practice_red*.pdf")
    written = report.read_bytes()

    retype(page, "def count_wrong", helper.replace("!=", ">"))
    page.keyboard.press("Control+Enter")
    below = notebook.cells[notebook.cells.index(stub) + 2 :]
    first_use = next(cell.source for cell in below if "error_rate(" in cell.source)
    first_line = next(line for line in first_use.splitlines() if "error_rate(" in line)
    expect(run_cell(page, first_line)).to_contain_text("✗ error_rate: wrong value")
    expect(run_cell(page, "write_report(")).to_contain_text("No result here")
    assert report.read_bytes() == written


def test_deleting_a_failed_cell_frees_the_cells_below(home, page):
    sources = ["from helpers.teaching import say", "1 / 0", "say(f'{6 * 7} it is')"]
    cells = [nbformat.v4.new_code_cell(text, id=f"cell-{n}") for n, text in enumerate(sources)]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=load_walkthrough(1).metadata)
    open_notebook(page, store(notebook, home, "deleted.ipynb"))
    run_all(page, until=page.get_by_text("ZeroDivisionError"))
    expect(run_cell(page, "it is")).to_contain_text("No result here")
    cell_with(page, "1 / 0").locator(".cm-content").click()
    choose(page, "Edit", "Delete Cell")
    expect(run_cell(page, "it is")).to_contain_text("42 it is")


def test_an_endless_loop_ends_with_the_students_line(home, page):
    notebook = build_practice_copy(1)
    find_stubs(notebook)["true_negative"].source += "\n    while prior < 2: prior *= 0.5"
    open_notebook(page, store(remove_prose(notebook), home, "endless.ipynb"))
    verdict = cell_with(page, "checked(true_negative").locator(".jp-OutputArea")
    run_all(page, until=verdict.filter(has_text="takes too long"))
    expect(verdict).to_contain_text("your line: while prior < 2")
    expect(verdict).to_be_in_viewport()
