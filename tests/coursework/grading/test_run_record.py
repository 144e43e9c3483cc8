"""A run is skipped only if it would repeat the last one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from coursework.bundled import NOTEBOOKS
from coursework.grading import marking
from tests.support.submission_factory import create_cell, save_notebook

ROOT = Path(__file__).parents[3]
SKIPPED = "Nothing has changed"


def resubmit_with_same_size_and_time(classroom):
    path = classroom.submissions / "a" / "work.ipynb"
    status = path.stat()
    classroom.submit("a", "Two.")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


CHANGES = {
    "resubmission": resubmit_with_same_size_and_time,
    "empty directory": lambda classroom: (classroom.submissions / "b").mkdir(),
    "typed mark": lambda classroom: classroom.type_mark("One.", "4"),
    "deleted sheet": lambda classroom: classroom.list_sheets()[0].unlink(),
    "new file": lambda classroom: (classroom.output_directory / "x.csv").touch(),
    "override": lambda classroom: classroom.write_overrides("a,1,mse_loss,1,"),
    "deleted pages": lambda classroom: shutil.rmtree(classroom.output_directory / "feedback"),
    "seed": lambda classroom: (classroom.output_directory / "seed.txt").write_text("0" * 16),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_ends_the_skipping(change, classroom, capsys):
    if change == "resubmission" and os.name == "nt":
        pytest.skip("Windows has no time of the last status change")
    classroom.submit("a", "One.")
    classroom.mark()
    summary = capsys.readouterr().out.partition("\n")[2]
    classroom.mark()
    assert capsys.readouterr().out == f"{SKIPPED} since the last run.\n{summary}"
    CHANGES[change](classroom)
    classroom.mark()
    assert SKIPPED not in capsys.readouterr().out


@pytest.mark.parametrize("options", [{"confined": False}, {"only": ["3"]}])
def test_other_options_are_a_change(options, classroom, capsys):
    classroom.submit("a")
    classroom.mark()
    classroom.mark(**options)
    assert SKIPPED not in capsys.readouterr().out


def test_mark_typed_while_the_pages_are_written_counts_on_the_next_run(classroom, monkeypatch):
    def type_and_write_pages(*arguments, write_pages=marking._write_pages):
        classroom.type_mark("One.", "4")
        return write_pages(*arguments)

    monkeypatch.setattr(marking, "_write_pages", type_and_write_pages)
    classroom.submit("a", "One.")
    assert [classroom.mark("marks")["a"] for _ in range(2)] == [("90",), ("94",)]


KEY_SCRIPT = """import sys
from pathlib import Path
from coursework.course import load_assignment
from coursework.grading.cache import compute_checks_key
print(compute_checks_key(load_assignment(Path(sys.argv[1])), 1))"""
UNORDERED_CHECKS = """from coursework import Task

def define_tasks(reference):
    words = set("abcdefgh")
    return {"shuffle": Task(examples=[(words,)], measure=lambda output, _: set(output) & words)}
"""


def compute_key_in_new_process(directory, walkthrough, hash_seed):
    variables = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", KEY_SCRIPT, walkthrough]
    return subprocess.check_output(command, cwd=directory, env=variables)


@pytest.mark.slow
def test_edit_of_the_bundled_data_is_a_change(tmp_path):
    for name in ("coursework", "notebooks", "data"):
        shutil.copytree(ROOT / name, tmp_path / name)
    walkthrough = tmp_path / "notebooks" / NOTEBOOKS[0].name
    first_key = compute_key_in_new_process(tmp_path, walkthrough, "1")
    assert compute_key_in_new_process(tmp_path, walkthrough, "2") == first_key
    with (tmp_path / "data" / "heart.csv").open("a") as file:
        file.write("1")
    assert compute_key_in_new_process(tmp_path, walkthrough, "1") != first_key


@pytest.mark.slow
def test_random_outputs_and_the_order_of_sets_are_no_change(tmp_path):
    source = "import random\ndef shuffle(words):\n    return random.sample(list(words), len(words))"
    solution = create_cell("code", source, metadata={"tags": ["solution"]})
    path = save_notebook({"cells": [solution]}, tmp_path / "words.ipynb")
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks" / "words.py").write_text(UNORDERED_CHECKS)
    assert len({compute_key_in_new_process(tmp_path, path, seed) for seed in "12"}) == 1
