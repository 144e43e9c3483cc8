"""Execute a walkthrough without a kernel, and record each cell's output as text."""

import ast
import contextlib
import io
import re
import sys
import warnings
from pathlib import Path
from unittest import mock

from coursework.display import execution_guard
from coursework.display.text import finding
from coursework.notebook import find_tagged_cells, read_notebook
from helpers import teaching
from tests.support.rasterisation import skip_rasterisation

NOTEBOOK_PATHS = sorted((Path(__file__).parents[2] / "notebooks").glob("0*.ipynb"))


def read_walkthrough(number):
    return read_notebook(NOTEBOOK_PATHS[number - 1])


def find_cell_index(notebook, fragment):
    """Return the index of the only code cell whose source contains `fragment`."""
    indices = [index for index, cell in get_code_cells(notebook) if fragment in cell.source]
    assert len(indices) == 1, f"{fragment!r} occurs in the code cells {indices}"
    return indices[0]


def get_code_cells(notebook):
    return [(index, cell) for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"]


class NotebookRun:
    """The state of one simulated kernel. A cell that raises propagates its exception."""

    def __init__(self, notebook, directory, rasterise=False):
        self.notebook, self.directory, self.rasterise = notebook, directory, rasterise
        self.variables = {}
        self.outputs = {}  # cell index -> the text/plain form of each output
        self.explorers = {}  # cell index -> Explorer
        self.finding_branches = set()  # (cell index, line number, truth of the condition)

    @property
    def text(self):
        return "\n".join(text for outputs in self.outputs.values() for text in outputs)

    def get_output(self, fragment):
        """Return the output of the only code cell whose source contains `fragment`."""
        return "\n".join(self.outputs[find_cell_index(self.notebook, fragment)])

    def get_explorer(self, fragment):
        return self.explorers[find_cell_index(self.notebook, fragment)]

    def get_explorer_frame(self, fragment, **control_values):
        """Set the controls of the explorer in that cell, and return its figure's text summary."""
        explorer = self.get_explorer(fragment)
        with self._capture_outputs() as outputs:
            for name, value in control_values.items():
                explorer.controls[name].value = value
            explorer._ipython_display_()
        return "\n".join(outputs)

    def run_all(self):
        for index, _ in get_code_cells(self.notebook):
            self.run_cell(index)
        return self

    def run_cell(self, index):
        """Execute the cell at `index`, display its last expression, and return its outputs."""
        module = ast.parse(self.notebook.cells[index].source)
        has_value = module.body and isinstance(module.body[-1], ast.Expr)
        expression = ast.Expression(module.body.pop().value if has_value else ast.Constant(None))
        ast.fix_missing_locations(expression)
        with self._capture_outputs() as outputs:
            self.outputs[index] = outputs
            exec(compile(module, f"cell {index}", "exec"), self.variables)
            value = eval(compile(expression, f"cell {index}", "eval"), self.variables)
            if hasattr(value, "_ipython_display_"):
                self.explorers[index] = value
                value._ipython_display_()
            elif value is not None:
                outputs.append(repr(value))
        return outputs

    @contextlib.contextmanager
    def _capture_outputs(self):
        outputs = []

        def record_output(data, **options):
            outputs.append(data["text/plain"])

        with (
            contextlib.chdir(self.directory),
            contextlib.redirect_stdout(io.StringIO()) as stdout,
            contextlib.nullcontext() if self.rasterise else skip_rasterisation(),
            warnings.catch_warnings(),
            mock.patch.object(teaching, "finding", self._record_finding),
            mock.patch.object(execution_guard, "display", record_output),
        ):
            for category in (RuntimeWarning, UserWarning, FutureWarning):
                warnings.simplefilter("error", category)
            yield outputs
        outputs.extend(stdout.getvalue().splitlines())

    def _record_finding(self, condition, *sentences):
        caller = sys._getframe(1)
        index = int(caller.f_code.co_filename.removeprefix("cell "))
        self.finding_branches.add((index, caller.f_lineno, bool(condition)))
        finding(condition, *sentences)


def run_notebook(number, directory, edits=None, table=None, rasterise=False, **settings):
    """Run All on walkthrough `number`, with `directory` as the working directory.

    `edits` maps a source fragment, which must occur in exactly one code cell, to its replacement.
    `table` is a DataFrame to use as DATA_FILE. `settings` override the `parameters` cell.
    """
    notebook = read_walkthrough(number)
    for fragment, replacement in (edits or {}).items():
        cell = notebook.cells[find_cell_index(notebook, fragment)]
        cell.source = cell.source.replace(fragment, replacement)
    if table is not None:
        table.to_csv(directory / "table.csv", index=False)
        settings["DATA_FILE"] = "table.csv"
    (parameters,) = find_tagged_cells(notebook, "parameters")
    for name, value in settings.items():
        assert f"{name} = " in parameters.source, f"{name} is not a setting"
        parameters.source += f"\n{name} = {str(value) if isinstance(value, Path) else value!r}"
    return NotebookRun(notebook, directory, rasterise).run_all()


def run_scikit_learn_block(run):
    """Execute the Markdown code block that imports sklearn, and return the variables after it."""
    (cell,) = [cell for cell in run.notebook.cells if "from sklearn" in cell.source]
    assert cell.cell_type == "markdown"
    variables = dict(run.variables)
    exec(re.search(r"```python\n(.*?)```", cell.source, re.DOTALL)[1], variables)
    return variables


def assert_output_contains(run, expected, forbidden=()):
    """Also assert that no sentence shows a failed `agree`, a NaN or an infinity."""
    for phrase in expected:
        assert phrase in run.text, f"the output lacks {phrase!r}"
    for phrase in forbidden:
        assert phrase not in run.text, f"the output contains {phrase!r}"
    outputs = [text for outputs in run.outputs.values() for text in outputs]
    sentences = [text for text in outputs if not text.startswith("Figure") and " | " not in text]
    invalid = [text for text in sentences if re.search(r"✗|\bnan\b|\binf\b", text)]
    assert not invalid, invalid


def find_uncovered_branches(runs):
    """Return (condition, truth value) for each branch of a `finding` that none of `runs` took."""
    covered = set().union(*(run.finding_branches for run in runs))
    return [
        (ast.unparse(call.args[0]), truth)
        for index, cell in get_code_cells(runs[0].notebook)
        for call in ast.walk(ast.parse(cell.source))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "finding"
        for truth in (True, False)
        if (index, call.lineno, truth) not in covered
    ]
