"""Checking functions and saved notebooks against the bundled tasks, in this process."""

import linecache
import math

import numpy as np

import helpers
from coursework.checking.answer import decode_request, run_answer
from coursework.checking.borrowing import LibraryWatch
from coursework.checking.namespace import NameTracker
from coursework.checking.saved import SavedNotebook
from coursework.checking.snapshot import Snapshot
from coursework.checking.statements import find_cell_inputs
from coursework.course import load_bundled_assignments

# Each bundled task's assignment, by the task's name.
ASSIGNMENTS = {
    name: each for each in load_bundled_assignments().values() for name in each.task_names
}


def run_source(source, **variables):
    """Return the namespace of a student's cell."""
    namespace = {"np": np, "helpers": helpers, "__name__": "__main__", **variables}
    file_name = f"cell {hash(source)}"
    linecache.cache[file_name] = len(source), None, source.splitlines(True), file_name
    exec(compile(source, file_name, "exec"), namespace)
    return namespace


def check_function(function, name, seed=0, assignment=None):
    record = (assignment or ASSIGNMENTS[name]).record_task(name, seed)
    request, watch = decode_request(record.build_request()), LibraryWatch(record.library_functions)
    return record.check_response(run_answer(Snapshot(function, NameTracker({})), request, watch))


def check_saved_notebook(notebook, assignment, seed=5):
    """Return each task's result, by the steps that a worker and its parent take."""
    saved, results = SavedNotebook(assignment.build_job(notebook)), {}
    for name in assignment.task_names:
        record = assignment.record_task(name, seed)
        request = record.build_request()
        results[name] = record.check_response(saved.run_task(request))
        if results[name].is_complete:
            saved.keep_task(request)
        else:
            saved.replace_task(request, assignment.get_reference_source(name))
    return results


def check_source(source, name):
    """Check a student's definition, which may use the walkthrough's other functions."""
    assignment = ASSIGNMENTS[name]
    used = find_cell_inputs(source, {}) - {name}
    given = {
        key: assignment.load_function(key) for key in used if assignment.get_reference_source(key)
    }
    return check_function(run_source(source, **{"math": math} | given)[name], name)
