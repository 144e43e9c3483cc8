"""The autograder's own scripts, run in a directory that is laid out as Gradescope's is."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

import coursework
from coursework.bundled import NOTEBOOKS
from coursework.course import Course
from coursework.errors import UserError
from coursework.grading.autograder import build_autograder
from coursework.notebook import serialise_notebook
from tests.support.notebooks import (
    build_practice_copy,
    fill_in_answers,
    load_walkthrough,
    release_practice_copy,
)
from tests.support.submission_factory import build_submission
from tests.support.workers import UNPRIVILEGED_USER_ID, find_unprivileged_python, requires_root

pytestmark = pytest.mark.slow
EXAMPLE_DIRECTORY = Path(coursework.__file__).with_name("example")
# These stand for pip and uv, and lend the new environment this one's libraries.
MOCK_PYTHON = """#!/bin/sh
if [ "$3" = install ]; then mkdir -p "$6/bin" && cp "$(dirname "$0")/uv" "$6/bin"; fi
"""
MOCK_UV = """#!/bin/sh
if [ "$1" = venv ]; then
  {interpreter} -m venv --without-pip "$4"
  echo {libraries} > "$4/lib/python$3/site-packages/libraries.pth"
fi
"""


@contextlib.contextmanager
def set_up_container(course, is_online=False):
    """Yield the directory that stands for /autograder, after setup.sh has run."""
    interpreter, _ = find_unprivileged_python()
    with tempfile.TemporaryDirectory() as directory:  # another user cannot enter tmp_path
        (root := Path(directory)).chmod(0o755)
        build_autograder(course, root / "autograder.zip")
        with zipfile.ZipFile(root / "autograder.zip") as archive:
            for entry in archive.infolist():
                Path(archive.extract(entry, root / "source")).chmod(entry.external_attr >> 16)
        (root / "autograder.zip").unlink()
        shutil.copy(root / "source" / "run_autograder", root)
        programs = {"apt-get": "#!/bin/sh\nexit 1"}
        if not is_online:
            mock_uv = MOCK_UV.format(
                interpreter=interpreter, libraries=sysconfig.get_path("purelib")
            )
            programs |= {"python3": MOCK_PYTHON, "uv": mock_uv}
        (root / "bin").mkdir()
        for name, script in programs.items():
            (root / "bin" / name).write_text(script)
            (root / "bin" / name).chmod(0o755)
        variables = {name: value for name, value in os.environ.items() if "PYTHON" not in name}
        variables.pop("VIRTUAL_ENV", None)
        variables |= {"AUTOGRADER_ROOT": directory, "UV_PYTHON_DOWNLOADS": "never"}
        variables["UV_COMPILE_BYTECODE"] = "0"  # which takes a minute
        variables["PATH"] = f"{root / 'bin'}:{Path(interpreter).parent}:{os.defpath}"
        subprocess.run(["bash", root / "source" / "setup.sh"], env=variables, check=True, cwd="/")
        yield root


def submit_files(root, files, measure_memory=False):
    """Run the autograder on `files`. Return results.json, its output, and its peak memory."""
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
        (root / name).chmod(0o777)
    (root / "source").chmod(0o755)
    for name, content in files.items():
        is_notebook = not isinstance(content, bytes)
        (root / "submission" / name).write_bytes(
            serialise_notebook(content) if is_notebook else content
        )
    variables = {"AUTOGRADER_ROOT": str(root), "PATH": os.defpath}
    options = {"cwd": root, "env": variables, "stdout": subprocess.PIPE, "text": True}
    with psutil.Popen([root / "run_autograder"], **options) as process:
        peak_bytes = 0
        while measure_memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(each.memory_full_info().pss for each in tree))
            time.sleep(0.1)
        output = process.stdout.read()
    assert process.returncode == 0
    return json.loads((root / "results" / "results.json").read_bytes()), output, peak_bytes


@contextlib.contextmanager
def shadow_modules(root, sources):
    """Put modules, given as their sources by name, in front of the container's libraries."""
    (site_packages,) = root.glob("environment/lib/*/site-packages")
    with contextlib.ExitStack() as cleanup:
        for name, source in sources.items():
            (path := site_packages / f"{name}.py").write_text(source)
            cleanup.callback(path.unlink)
        yield


def build_example_submission(**sources):
    """Its two tasks have 4 marks each. It needs only numpy, so its runs are the quickest."""
    (example,) = Course([EXAMPLE_DIRECTORY / "example.ipynb"]).assignments
    answers = {item.name: item.source for item in example.items}
    return fill_in_answers(release_practice_copy(example.path), answers | sources)


def get_tests(results):
    return {test["name"].split()[-1]: test for test in results["tests"]}


@pytest.fixture(scope="module")
def container(tmp_path_factory):
    """Notebooks 2 and 3, and a teacher's own assignment that is deleted after the build."""
    directory = shutil.copytree(EXAMPLE_DIRECTORY, tmp_path_factory.mktemp("own") / "example")
    with set_up_container(Course([directory / "example.ipynb"], ["2", "3"])) as root:
        shutil.rmtree(directory)
        yield root


@requires_root
def test_results_follow_gradescopes_format(container):
    markup = "def rss(*arguments):\n    raise ValueError('<script>')"
    files = {
        "a.ipynb": build_practice_copy(3),
        "b.ipynb": build_submission(3, rss=markup),
        "c.ipynb": build_submission(2),
        "d.ipynb": build_example_submission(),
        "other.ipynb": build_submission(1),
        "damaged.ipynb": b"{",
    }
    results, output, _ = submit_files(container, files)
    assert output == ""  # the sandbox was on
    # Notebook 2 is capped at the 83 marks of its required tasks, and rss costs 10 of 60.
    assert results["score"] == 83 + 50 + 8
    rss = get_tests(results)["rss"]
    assert (rss["score"], rss["max_score"], rss["status"]) == (0, 10, "failed")
    assert "<script>" in rss["output"]
    assert {each["output_format"] for each in [results, *results["tests"]]} == {"text"}
    damaged = "damaged.ipynb was not marked: unreadable file: damaged"
    for expected in ("a.ipynb was ignored", "other.ipynb was not marked", damaged):
        assert expected in results["output"]


@requires_root
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"report.pdf": b"%PDF"}, f"No copy of {NOTEBOOKS[2].name}"),
        ({"a.ipynb": load_walkthrough(3)}, "a walkthrough"),
    ],
)
def test_submission_without_own_work_scores_zero(files, expected, container):
    results, *_ = submit_files(container, files)
    assert results["score"] == 0 and expected in results["output"]


@requires_root
@pytest.mark.parametrize("missing_modules", [[], ["py_landlock"], ["py_landlock", "pyseccomp"]])
def test_code_cannot_read_source_or_write_results(missing_modules, container):
    (site_packages,) = container.glob("environment/lib/*/site-packages")
    targets = [
        (container / "source/assignments/example/example.ipynb", "r"),
        (site_packages / "coursework/notebooks" / NOTEBOOKS[2].name, "r"),
        (site_packages / "coursework/notebooks/checks/shared.py", "r"),
        (container / "results/results.json", "w"),
        (site_packages / "coursework/grading/autograder_run.py", "a"),
        ("own-file", "w"),
    ]
    source = f"""def compute_distance(a, b):
    opened = []
    for index, target in enumerate({[(str(path), mode) for path, mode in targets]}):
        try:
            open(*target).close()
            opened.append(index)
        except PermissionError:
            pass
    raise ValueError(opened, __import__("os").getuid())"""
    files = {"a.ipynb": build_example_submission(compute_distance=source)}
    with shadow_modules(container, dict.fromkeys(missing_modules, "raise OSError('missing')")):
        results, output, _ = submit_files(container, files)
    details = get_tests(results)["compute_distance"]["output"]
    assert f"ValueError: ([5], {UNPRIVILEGED_USER_ID})" in details
    assert results["score"] == 4 and ("No sandbox" in output) == bool(missing_modules)


@requires_root
@pytest.mark.parametrize(
    ("module_name", "source", "cause"),
    [
        ("pyseccomp", "import os; os._exit(1)", "Cannot confine"),
        ("psutil", "import os; print('Killed', flush=True); os.kill(os.getpid(), 9)", "Killed"),
    ],
    ids=["worker", "parent"],
)
def test_failure_of_the_autograder_is_reported(module_name, source, cause, container):
    with shadow_modules(container, {module_name: source}):
        results, output, _ = submit_files(container, {"a.ipynb": build_example_submission()})
    assert results["score"] == 0 and "The autograder failed" in results["output"]
    assert results["stdout_visibility"] == "hidden" and cause in output


@requires_root
def test_memory_stays_within_768_mb_and_later_tasks_cannot_print_solutions(container):
    sources = {
        "add_ones": "def add_ones(X):\n    import time\n    blocks = []\n    while True:\n"
        "        blocks.append(np.ones(5_000_000)); time.sleep(0.03)",
        "rss": "def rss(*arguments):\n    print('PRINTED'); raise ValueError('RAISED')",
    }
    results, _, peak_bytes = submit_files(
        container, {"a.ipynb": build_submission(3, **sources)}, measure_memory=True
    )
    assert 300e6 < peak_bytes < 700e6
    assert "too much memory" in get_tests(results)["add_ones"]["output"] and results["score"] == 45
    assert "PRINTED" not in str(results) and "RAISED" not in str(results)


@requires_root
@pytest.mark.skipif(not os.environ.get("CI"), reason="needs PyPI; set CI=true")
def test_setup_installs_a_working_environment():
    with set_up_container(Course(), is_online=True) as root:
        files = {f"{number}.ipynb": build_submission(number) for number in range(1, 6)}
        results, output, peak_bytes = submit_files(root, files, measure_memory=True)
    assert (results["score"], output) == (90 + 83 + 60 + 60 + 50, "") and peak_bytes < 300e6


def test_zip_pins_versions_and_replaces_only_an_autograder(tmp_path, capsys):
    for _ in range(2):
        build_autograder(Course(only=["3"]), tmp_path / "new" / "autograder.zip")
    assert "Set Autograder Points to 60." in capsys.readouterr().out
    with zipfile.ZipFile(tmp_path / "new" / "autograder.zip") as archive:
        assert f"numpy=={version('numpy')}" in archive.read("constraints.txt").decode().split()
        assert archive.read("python-version.txt").decode() == "{}.{}".format(*sys.version_info)
        assert b"pytest" not in archive.read("requirements.txt")
    with zipfile.ZipFile(download := tmp_path / "download.zip", "w") as archive:
        archive.writestr("a.ipynb", "{}")
    with pytest.raises(UserError, match="not created by `coursework autograder`"):
        build_autograder(Course(only=["3"]), download)
    assert zipfile.Path(download, "a.ipynb").read_text() == "{}"
