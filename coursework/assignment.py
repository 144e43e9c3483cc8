"""A walkthrough with its checks: the only source of an assignment's solutions and points."""

import ast
import base64
import dataclasses
import functools
import hashlib
import json
import re
from pathlib import Path

from coursework.bundled import load_released_formats
from coursework.checking.cell_roles import compute_cell_digest, is_given_cell
from coursework.checking.comparison import is_close
from coursework.checking.evaluation import evaluate_calls
from coursework.checking.loader import Reference, get_checks_path, load_tasks
from coursework.checking.record import TaskRecord, record_calls, record_task
from coursework.checking.runner import run_cases
from coursework.checking.statements import find_cell_outputs, split_statements
from coursework.checking.task import Function, Task
from coursework.data_files import DataFile, find_data_files
from coursework.errors import UserError
from coursework.items import Item, MissingTaskError, find_function_names, find_items, get_grade_id
from coursework.notebook import (
    Node,
    find_tagged_cells,
    get_code_sources,
    get_tags,
    is_practice_copy,
)
from coursework.privacy import MODEL_TAGS, find_private_cells
from coursework.solutions import Solutions

PRACTICE_SEED = 0
MAX_TASK_DATA_MEGABYTES = 5  # every submission's job holds a copy


class Assignment:
    """`base` is the bundled assignment of which this is an edited copy. It supplies checks."""

    def __init__(
        self,
        path: Path,
        notebook: Node,
        assignment_id: str,
        base: "Assignment | None" = None,
        is_bundled: bool = False,
    ) -> None:
        self.path, self.notebook, self.id = path, notebook, assignment_id
        self.base, self.is_bundled = base, is_bundled
        self._solutions = Solutions(path, notebook, may_read_files=not is_bundled)
        self._records: dict[tuple[str, int], TaskRecord] = {}
        if is_practice_copy(self.notebook):
            raise UserError(
                f"{path} is a practice copy. Give the walkthrough that it was made from"
            )

    @functools.cached_property
    def own_tasks(self) -> dict[str, Task]:
        return load_tasks(get_checks_path(self.path), Reference(self.load_function))

    @functools.cached_property
    def renamed_tasks(self) -> dict[str, str]:
        """The name in `base` of each renamed task, which its cell's grade_id still has."""
        if not self.base:
            return {}
        defined_names = set().union(*map(find_cell_outputs, get_code_sources(self.notebook)))
        missing_names = self.base.own_tasks.keys() - defined_names
        known_names = self.base.own_tasks.keys() | self.own_tasks.keys()
        renamed = {}
        for cell in find_tagged_cells(self.notebook, "solution"):
            names, old_name = find_function_names(cell), get_grade_id(cell)
            if len(names) == 1 and names[0] not in known_names and old_name in missing_names:
                renamed[names[0]] = old_name
        return renamed

    @functools.cached_property
    def _tasks(self) -> dict[str, Task]:
        inherited = self.base.own_tasks if self.base else {}
        renamed = {name: inherited[old_name] for name, old_name in self.renamed_tasks.items()}
        return inherited | renamed | self.own_tasks

    def is_base_item(self, name: str) -> bool:
        return self.base is not None and any(item.name == name for item in self.base.items)

    @functools.cached_property
    def items_by_cell_index(self) -> dict[int, Item]:
        # A bundled notebook is tested, so its checks need not load here.
        task_names = None if self.is_bundled else self._tasks.keys()
        try:
            return find_items(self.notebook, task_names)
        except MissingTaskError as error:
            raise UserError(f"{self.path}: {error} {get_checks_path(self.path)}") from None
        except UserError as error:
            raise UserError(f"{self.path}: {error}") from None

    @functools.cached_property
    def data_files(self) -> list[DataFile]:
        if self.is_bundled:  # its data is installed
            return []
        try:
            return find_data_files(self.notebook, self.path.parent)
        except UserError as error:
            raise UserError(f"{self.path}: {error}") from None

    @functools.cached_property
    def _task_data_paths(self) -> list[Path]:
        """The data files that a solution or an example names, which a marking worker needs."""
        if not self.data_files:
            return []
        texts = [self._solutions.get_source(name) for name in self.task_names]
        texts += [repr(task.examples) for task in self.own_tasks.values()]
        return [file.path for file in self.data_files if any(map(file.is_named_in, texts))]

    @functools.cached_property
    def _task_files(self) -> dict[str, str]:
        paths = self._task_data_paths
        return {path.name: base64.b64encode(path.read_bytes()).decode() for path in paths}

    @property
    def items(self) -> list[Item]:
        return list(self.items_by_cell_index.values())

    @functools.cached_property
    def task_names(self) -> list[str]:
        return [item.name for item in self.items if not item.question]

    @functools.cached_property
    def digest(self) -> str:
        """Changes with anything that can change a task's result."""
        checks = sorted(get_checks_path(self.path).parent.glob("*.py"))
        contents = [self.base.digest if self.base else "", *get_code_sources(self.notebook)]
        contents += [path.read_bytes().hex() for path in checks]
        contents += self._task_files.values()
        return hashlib.sha256(ascii([contents, self.task_names]).encode()).hexdigest()

    @property
    def replaced_sources(self) -> list[str]:
        """The cells of released practice copies of this format that have since been reworded."""
        return load_released_formats()["replaced_cells"].get(self.id, []) if self.is_bundled else []

    @functools.cached_property
    def given_cell_digests(self) -> set[str]:
        hidden_tags = {*MODEL_TAGS, "experiment", "discussion"}
        private_ids = set(map(id, find_private_cells(self.notebook, for_practice=True)))
        sources = [
            cell.source
            for cell in self.notebook.cells
            if cell.cell_type == "code" and id(cell) not in private_ids
            if hidden_tags.isdisjoint(get_tags(cell))
        ]
        return set(map(compute_cell_digest, [*sources, *self.replaced_sources]))

    def get_model_cells(self, item_name: str) -> list[Node]:
        """Return an item's cell and, for a written question, those that continue its answer."""
        items, cells = self.items_by_cell_index, self.notebook.cells
        first = next((index for index in items if items[index].name == item_name), None)
        if first is None or "answer" not in get_tags(cells[first]):
            return [] if first is None else [cells[first]]
        end = min((index for index in items if index > first), default=len(cells))
        return [cell for cell in cells[first:end] if "answer" in get_tags(cell)]

    def get_reference_source(self, name: str) -> str:
        """Return the statements that define `name` and what it needs, for a marking worker."""
        source = self._solutions.get_source(name)
        for file in self.data_files:
            source = file.remove_directory(source)
        return source

    def load_function(self, name: str) -> Function:
        """Return the walkthrough's function `name`, which never comes from `base`."""
        return self._solutions.load_function(name)

    def record_task(self, name: str, seed: int = PRACTICE_SEED) -> TaskRecord:
        """Return the outputs of this walkthrough's solution, and of the mistakes, for `seed`."""
        if (name, seed) not in self._records:
            reference = self.load_function(name)
            task = self._tasks[name]
            if task.convert_lists is None:
                task = dataclasses.replace(task, convert_lists=self._uses_arrays)
            used = self._solutions.find_used_names(name)
            forbidden = [other for other in self._get_computed_tasks() if other not in used]
            try:
                record = record_task(name, task, reference, seed, forbidden)
            except UserError as error:
                raise UserError(f"{self.path}: {error}") from None
            if name not in self.own_tasks and self._differs_from_base(record):
                remarks = [""] * len(record.cases)
                record = dataclasses.replace(record, load_mistakes=list, remarks=remarks)
            self._records[name, seed] = record
        return self._records[name, seed]

    @functools.cached_property
    def _uses_arrays(self) -> bool:
        code = "\n".join(get_code_sources(self.notebook))
        return bool(self.base or self.is_bundled or re.search(r"\b(numpy|pylab)\b", code))

    def validate_solutions(self) -> None:
        """Refuse a solution for which a right answer would fail, in practice or in marking."""
        for name in self.task_names:
            record = self.record_task(name)
            calls = record_calls(self.load_function(name), record.cases)
            if not evaluate_calls(record, calls, []).passed:
                raise UserError(
                    f"{self.path}: the solution `{name}` gives other outputs when it is run again. "
                    "Pass it a seed or an np.random.Generator, or give its Task a `measure`"
                )
        for path in self._task_data_paths:
            if path.stat().st_size > MAX_TASK_DATA_MEGABYTES * 10**6:
                raise UserError(
                    f"{self.path}: a solution reads {path.name}, which is over "
                    f"{MAX_TASK_DATA_MEGABYTES} MB. Pass the data to it as an argument"
                )

    def _get_computed_tasks(self) -> list[str]:
        """Return the tasks that take arguments, which an answer by hand may not call."""
        tasks = self._tasks
        return [name for name, task in tasks.items() if any(task.examples) or task.generate_inputs]

    def _differs_from_base(self, record: TaskRecord) -> bool:
        """If so, the base's messages may be false of this walkthrough's task."""
        assert self.base, "a task that is not in this checks file is in the base's"
        base_name = self.renamed_tasks.get(record.name, record.name)
        calls = run_cases(self.base.load_function(base_name), record.cases)
        pairs = zip(calls, record.expected, strict=True)
        return not all(is_close(call.output, expected.output) for call, expected in pairs)

    def build_job(self, submission: Node) -> str:
        """Return the cells of `submission` for `SavedNotebook`, which holds no solution."""
        # The walkthrough's imports come first, so that an edited import cell costs no task.
        cells = [("code", self._import_source, True)]
        for cell in submission.cells:
            if cell.cell_type == "code":
                cell_id, digests = str(cell.get("id")), self.given_cell_digests
                is_given = is_given_cell(cell.source, cell_id, digests, self.task_names)
                cells.append(("code", cell.source, is_given))
            elif re.search(r"\bdef\s", cell.source):
                cells.append((cell.cell_type, cell.source, False))
        return json.dumps(
            {"task_names": self.task_names, "cells": cells, "files": self._task_files}
        )

    @functools.cached_property
    def _import_source(self) -> str:
        first_source = next(iter(get_code_sources(self.notebook)), "")
        if compute_cell_digest(first_source) not in self.given_cell_digests:
            return ""
        nodes = [statement.node for statement in split_statements(first_source)]
        return "\n".join(
            ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)
        )
