"""The `coursework` command. Each subcommand is imported when it runs, so that --help is quick."""

import argparse
import io
import os
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from coursework.bundled import NOTEBOOKS
from coursework.errors import UserError
from coursework.imports import disable_iri_validation
from coursework.launch import launch_jupyterlab
from coursework.start import add_missing_files, collect_handouts, collect_walkthroughs


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    arguments = _build_parser().parse_args()
    disable_iri_validation()
    try:
        arguments.run(arguments)
    except OSError as error:
        sys.exit(f"coursework: {error.filename or 'system error'}: {error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit("coursework: interrupted")
    except UserError as error:
        sys.exit(f"coursework: {error}")


def _run_start(arguments: argparse.Namespace) -> None:
    if arguments.practice or arguments.no_hints or arguments.sources:
        directory = arguments.directory or Path("my-practice")
        files = collect_handouts(arguments.sources, arguments.only, not arguments.no_hints)
    else:
        directory = arguments.directory or Path("my-work")
        files = collect_walkthroughs(arguments.only)
    add_missing_files(directory, files)
    if not arguments.no_launch:
        launch_jupyterlab(directory)


def _run_new(arguments: argparse.Namespace) -> None:
    from coursework.new import create_assignment

    create_assignment(arguments.name)


def _run_mark(arguments: argparse.Namespace) -> None:
    from coursework.course import Course
    from coursework.grading.marking import mark_submissions

    mark_submissions(
        arguments.submissions,
        arguments.out,
        Course(arguments.sources, arguments.only),
        confined=not arguments.unconfined,
        lms_sheet=arguments.lms_sheet,
        lms_column=arguments.lms_column,
    )


def _run_autograder(arguments: argparse.Namespace) -> None:
    from coursework.course import Course
    from coursework.grading.autograder import build_autograder

    build_autograder(Course(arguments.sources, arguments.only), arguments.out)


def _run_export(arguments: argparse.Namespace) -> None:
    from coursework.export.site import export_site

    paths = arguments.notebooks or NOTEBOOKS
    export_site(paths, arguments.out, include_private_notes=arguments.private_notes)


def _parse_path(text: str) -> Path:
    if text.startswith("~") and os.path.expanduser(text) == text:  # noqa: PTH111, as Path's raises
        sys.exit(f"coursework: {text}: there is no such home directory")
    return Path(text).expanduser()


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("coursework", description="Assignments as Jupyter notebooks.")
    parser.add_argument(
        "--version", action="version", version=f"ml-coursework {version('ml-coursework')}"
    )
    subparsers = parser.add_subparsers(required=True, dest="command")

    def add_command(
        name: str, run: Callable[[argparse.Namespace], None], summary: str
    ) -> argparse.ArgumentParser:
        command = subparsers.add_parser(name, help=summary, description=summary)
        command.set_defaults(run=run)
        return command

    start = add_command("start", _run_start, "copy notebooks, never overwriting, and open them")
    _add_path(start, "directory", "DIRECTORY", "default: my-work, or my-practice", nargs="?")
    start.add_argument("--practice", action="store_true", help="the edition without solutions")
    start.add_argument("--no-hints", action="store_true", help="that edition, without its hints")
    start.add_argument("--no-launch", action="store_true", help="do not open JupyterLab")
    _add_selection(start)

    new = add_command("new", _run_new, "write an example assignment and its checks, to edit")
    _add_path(new, "name", "NAME", "for NAME.ipynb and checks/NAME.py")

    mark = add_command("mark", _run_mark, "mark notebooks, running their code in a sandbox")
    _add_path(mark, "submissions", "SUBMISSIONS", "a downloaded zip, a directory or one notebook")
    _add_path(mark, "--out", "DIRECTORY", "for the gradebook and the pages", required=True)
    _add_selection(mark)
    _add_path(mark, "--lms-sheet", "FILE", "a Moodle worksheet or Canvas gradebook to fill in")
    mark.add_argument("--lms-column", metavar="TITLE", help="the Canvas assignment's column")
    mark.add_argument("--unconfined", action="store_true", help="run the code with your rights")

    autograder = add_command("autograder", _run_autograder, "build a Gradescope autograder")
    _add_path(autograder, "--out", "ZIP", "such as autograder.zip", required=True)
    _add_selection(autograder)

    export = add_command("export", _run_export, "write pages and slides that need no network")
    _add_path(export, "notebooks", "NOTEBOOK", "default: the bundled walkthroughs", nargs="*")
    _add_path(export, "--out", "DIRECTORY", "for the pages", required=True)
    export.add_argument(
        "--private-notes", action="store_true", help="keep your Notes cells as speaker notes"
    )
    return parser


def _add_path(
    command: argparse.ArgumentParser, name: str, metavar: str, summary: str, **options: Any
) -> None:
    command.add_argument(name, type=_parse_path, metavar=metavar, help=summary, **options)


def _add_selection(command: argparse.ArgumentParser) -> None:
    command.add_argument("--only", nargs="+", metavar="N", help="bundled notebooks, such as: 1 4")
    options = {"dest": "sources", "nargs": "+", "action": "extend", "default": []}
    _add_path(command, "--from", "NOTEBOOK", "your own or edited walkthroughs", **options)
