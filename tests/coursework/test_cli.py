"""The `coursework` command."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from coursework import cli
from coursework.bundled import NOTEBOOKS

COURSEWORK = Path(sysconfig.get_path("scripts"), "coursework")


def run_process(*words, **options):
    return subprocess.run(words, capture_output=True, encoding="utf-8", **options)


@pytest.mark.slow
def test_start_adds_what_is_missing_and_never_overwrites(tmp_path):
    directory = tmp_path / "new" / "work"
    assert run_process(COURSEWORK, "start", directory, "--no-launch").stdout.count("added") == 5
    edited, deleted = (directory / path.name for path in NOTEBOOKS[:2])
    edited.write_text("my answers")
    deleted.unlink()
    said = run_process(COURSEWORK, "start", directory, "--no-launch").stdout
    assert f"kept  {edited}" in said and f"added {deleted}" in said
    assert deleted.read_bytes() == NOTEBOOKS[1].read_bytes()
    for word in ("added", "kept"):
        assert (
            run_process(COURSEWORK, "start", directory, "--no-launch", "--practice").stdout.count(
                word
            )
            == 5
        )
    assert edited.read_text() == "my answers" and len(list(directory.iterdir())) == 10


@pytest.fixture
def coursework(tmp_path, monkeypatch):
    """Run the command in this process, and return the directory that JupyterLab would open."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "launch_jupyterlab", (opened := [None]).append)

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["coursework", *map(str, words)])
        cli.main()
        return opened[-1]

    return call


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("start file/work", "cannot write to"),
        ("start --from missing.ipynb", "missing.ipynb"),
        ("start --only 9", "choose from"),
        ("new 1a", "must be a letter"),
        ("start --from file", "not a notebook"),
        ("export missing.ipynb --out out", "missing.ipynb"),
        ("export --out file", "file"),
        ("mark missing --out out", "missing"),
        ("mark file --out out", "no notebook"),
        pytest.param(
            "start ~no-such-user/x",
            "no such home",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="Windows guesses a directory"),
        ),
    ],
)
def test_a_users_error_gets_one_line_and_leaves_nothing(words, message, coursework, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match=f"^coursework: [^\n]*{message}[^\n]*$"):
        coursework(*words.split())
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_the_editions_get_separate_directories(coursework):
    assert coursework("start") == Path("my-work")
    assert coursework("start", "--practice", "--only", 3) == Path("my-practice")


def test_only_no_hints_and_from(coursework):
    def read_written(*words):
        return {
            path.name: path.read_text("utf-8") for path in coursework("start", *words).iterdir()
        }

    assert set(read_written("a", "--only", 1, 4)) == {NOTEBOOKS[0].name, NOTEBOOKS[3].name}
    files = read_written("b", "--practice", "--only", 1, 4, "--no-hints")
    assert sorted(name[:11] for name in files) == ["practice_01", "practice_04"]
    assert not any("<details>" in text for text in files.values())
    Path("own.ipynb").write_bytes(NOTEBOOKS[2].read_bytes())
    ((name, text),) = read_written("c", "--from", "own.ipynb").items()
    assert name == "practice_own.ipynb" and "<details>" in text


def test_export_takes_the_five_unless_told_otherwise(coursework, monkeypatch):
    calls = []
    monkeypatch.setattr(
        "coursework.export.site.export_site", lambda *arguments, **_: calls.append(arguments)
    )
    coursework("export", "--out", "site")
    coursework("export", "a.ipynb", "--out", "site")
    assert calls == [(NOTEBOOKS, Path("site")), ([Path("a.ipynb")], Path("site"))]


@pytest.mark.slow
def test_a_console_that_lacks_the_letters(tmp_path):
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}}
    run_process(
        COURSEWORK,
        "start",
        "Работа",
        "--no-launch",
        "--no-hints",
        "--only",
        "3",
        check=True,
        **options,
    )
    result = run_process(COURSEWORK, "mark", "Работа", "--out", "Оценки", **options)
    assert "0 of 100 marks" in result.stdout and (tmp_path / "Оценки" / "gradebook.csv").exists()


@pytest.mark.parametrize(
    ("option", "words"), [("--help", "start"), ("--version", "ml-coursework 0.")]
)
def test_help_and_version_load_nothing_heavy(option, words):
    result = run_process(COURSEWORK, option, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert words in result.stdout and "argparse" in result.stderr
    assert "numpy" not in result.stderr and "jupyter" not in result.stderr


def test_an_install_exposes_no_other_directory(tmp_path):
    def imports(name):
        return (
            run_process(sys.executable, "-I", "-c", f"import {name}", cwd=tmp_path).returncode == 0
        )

    assert imports("coursework") and not any(map(imports, ["data", "notebooks", "docs"]))
