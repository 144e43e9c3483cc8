"""The package as users get it: what it declares, on every machine, and in clean environments."""

import ast
import os
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from itertools import product
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from coursework.bundled import NOTEBOOKS
from coursework.notebook import read_notebook, serialise_notebook
from tests.support.cells import FEW_FRAMES, create_code, create_notebook
from tests.support.notebooks import NBVAL_ARGUMENTS

ROOT = Path(__file__).parent.parent
PINS = ROOT / "requirements.txt"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
SCRIPTS = Path(sysconfig.get_path("scripts"))
PACKAGES = ["helpers", "coursework"]
PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]
MACHINES = [*product(PYTHONS, PLATFORMS), *product(["3.13", "3.14"], ["aarch64-pc-windows-msvc"])]
LAST_RELEASE = "dba1690b567fb124faac35d7380eeaef4b2243b1"
TEST_TOOLS = [
    "nbval>=0.11",
    "hypothesis>=6.100",
    "pypdf>=7.4",
    "scikit-learn>=1.5",
    "playwright>=1.50",
    "requests>=2.32",
]
HOSTED = {"numpy": "2.0.2", "pandas": "2.2.2", "matplotlib": "3.10.0", "ipywidgets": "7.7.1"}

pytestmark = pytest.mark.slow
online = pytest.mark.skipif(not os.environ.get("CI"), reason="needs PyPI; set CI=true")


def run(*command, cwd=ROOT):
    """Run a program with none of our settings for Python, and return what it printed."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    variables["PATH"] = f"{Path(command[0]).parent}{os.pathsep}{variables['PATH']}"
    options = {"cwd": cwd, "env": variables, "encoding": "utf-8", "errors": "replace"}
    result = subprocess.run(command, capture_output=True, timeout=900, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def uv(*arguments):
    return run(SCRIPTS / "uv", "--quiet", *arguments)


def resolve(*arguments):
    return uv("pip", "compile", "--no-header", "--no-annotate", *arguments)


def resolve_wheels(python, platform, pins):
    machine = ["--python-version", python, "--python-platform", platform]
    return resolve(pins, *machine, "--only-binary=:all:", "--no-deps", "--offline")


def create_environment(directory, *requirements):
    """Return the directory of its programs."""
    uv("venv", "--python", sys.executable, directory)
    uv("pip", "install", "--python", directory, *requirements)
    return directory / SCRIPTS.name


def list_imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_every_library_that_the_source_imports_is_declared():
    sources = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    imported = {name for path in sources for name in list_imports(path)}
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}
    providers = packages_distributions()
    for name in imported - sys.stdlib_module_names - {*PACKAGES, "matio"}:
        assert declared & set(map(canonicalize_name, providers[name])), f"{name} is not declared"


@pytest.fixture(scope="module")
def renewed_pins(tmp_path_factory):
    """The pins as `make pins` would write them. This also leaves PyPI's lists in uv's cache."""
    copy = tmp_path_factory.mktemp("pins") / PINS.name
    copy.write_bytes(PINS.read_bytes())
    resolve("pyproject.toml", "--all-extras", "--universal", "--python-version=3.11", "-o", copy)
    return copy.read_text("utf-8")


@online
def test_the_pins_are_complete_and_within_the_ranges(renewed_pins):
    assert renewed_pins == PINS.read_text("utf-8"), "run make pins"


@online
@pytest.mark.usefixtures("renewed_pins")
@pytest.mark.parametrize(("python", "platform"), MACHINES)
def test_the_pins_need_no_compiler(python, platform):
    chosen = resolve_wheels(python, platform, PINS)
    assert "nbval==" in chosen and "nbgrader" not in chosen
    if python < "3.14" and platform in {PLATFORMS[0], *PLATFORMS[3:]}:
        assert "mat-io==" in chosen


@online
@pytest.mark.usefixtures("renewed_pins")
def test_a_pin_without_a_wheel_would_be_noticed(tmp_path):
    (tmp_path / "pins.txt").write_text("contourpy==1.3.3")
    assert resolve_wheels("3.14", PLATFORMS[0], tmp_path / "pins.txt")
    with pytest.raises(AssertionError, match="no usable wheels"):
        resolve_wheels("3.15", PLATFORMS[0], tmp_path / "pins.txt")


@online
def test_a_hosted_notebook_can_keep_the_libraries_that_it_has(tmp_path):
    has = {f"{name}=={version}" for name, version in HOSTED.items()}
    (tmp_path / "has.txt").write_text("\n".join(has))
    machine = ["--python-version=3.12", "--python-platform", PLATFORMS[0]]
    assert has <= set(resolve("pyproject.toml", "-c", tmp_path / "has.txt", *machine).split())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", directory)  # by way of the source archive
    return next(directory.glob("*.whl"))


@online
def test_the_wheel_holds_every_file_of_the_packages(wheel):
    files = [path for package in PACKAGES for path in (ROOT / package).rglob("*.*")]
    expected = {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"}
    expected |= {f"helpers/data/{path.name}" for path in (ROOT / "data").glob("*.csv")}
    expected |= {f"coursework/notebooks/{path.name}" for path in NOTEBOOKS}
    expected |= {f"coursework/notebooks/checks/{path.stem}.py" for path in NOTEBOOKS}
    with zipfile.ZipFile(wheel) as archive:
        assert expected - set(archive.namelist()) == set()


@online
def test_the_upgrade_command_replaces_the_last_release(tmp_path):
    if subprocess.run(["git", "cat-file", "-e", LAST_RELEASE], cwd=ROOT).returncode:
        pytest.skip(f"this clone lacks the commit {LAST_RELEASE}")
    url = f"git+{ROOT.as_uri()}"  # the last commit
    scripts = create_environment(tmp_path / "env", "-c", PINS, "pip", f"{url}@{LAST_RELEASE}")
    assert run(scripts / "coursework", "--version").split()[-1] == "0.1.0"
    run(scripts / "python", "-m", "pip", "install", "--no-compile", "-U", f"ml-coursework @ {url}")
    assert run(scripts / "coursework", "--version").split()[-1] == PROJECT["version"] != "0.1.0"
    run(scripts / "coursework", "start", "--practice", "--no-launch", cwd=tmp_path)
    run(scripts / "python", "-c", "from helpers.practice import check", cwd=tmp_path)


def test_the_changelog_begins_with_this_version():
    assert f"\n## {PROJECT['version']}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")[:200]


@online
def test_every_command_works_in_a_clean_environment(wheel, tmp_path):
    scripts, work = create_environment(tmp_path / "env", "-c", PINS, wheel), tmp_path / "mon école"
    where = "import helpers; print(helpers.__file__)"
    assert str(tmp_path) in run(scripts / "python", "-c", where, cwd=tmp_path)

    for edition in ([], ["--practice"]):
        run(scripts / "coursework", "start", work, "--no-launch", *edition)
    assert len(list(work.glob("*.ipynb"))) == 10
    name = NOTEBOOKS[2].name
    run(scripts / "jupyter-execute", "--timeout=120", name, cwd=work)
    assert (work / "red_blue_report.pdf").read_bytes().startswith(b"%PDF")
    run(scripts / "coursework", "new", "mine", cwd=work)
    run(scripts / "coursework", "start", "out", "--from", "mine.ipynb", "--no-launch", cwd=work)
    assert_export_and_mark_work(scripts, work, name)


def assert_export_and_mark_work(scripts, work, name):
    run(scripts / "coursework", "export", name, "--out", "site", cwd=work)
    page = (work / "site" / name).with_suffix(".html").read_text("utf-8")
    assert "data:image/svg+xml" in page  # formulas and figures
    run(scripts / "coursework", "mark", f"practice_{name}", "--out", "marks", cwd=work)
    assert list((work / "marks").glob("*.csv"))


@online
@pytest.mark.skipif(sys.version_info >= (3, 13), reason="numpy 2.0 has no wheel for this Python")
def test_the_notebooks_give_the_same_results_on_the_oldest_libraries_allowed(wheel, tmp_path):
    oldest = ["--resolution=lowest-direct", "--only-binary=:all:", "-r", "pyproject.toml"]
    scripts = create_environment(tmp_path / "env", *oldest, *TEST_TOOLS, wheel)
    installed = uv("pip", "freeze", "--python", tmp_path / "env")
    for name, version in HOSTED.items():
        assert f"{name}=={version.rpartition('.')[0]}." in installed

    work = tmp_path / "work"
    run(scripts / "coursework", "start", work, "--no-launch")
    run(scripts / "python", "-c", "import matplotlib.pyplot")  # or a notebook announces its fonts
    run(scripts / "python", *NBVAL_ARGUMENTS, cwd=work)
    tests = [
        "tests/coursework/report",
        "tests/coursework/export",
        "tests/coursework/test_markup.py",
    ]
    run(scripts / "pytest", "-p", "no:cacheprovider", "-m", "not slow", *tests)
    run(scripts / "coursework", "start", work, "--no-launch", "--practice")
    path = work / NOTEBOOKS[2].name  # the test above draws all of its frames
    notebook = read_notebook(path)
    notebook.cells.insert(0, create_notebook(create_code(FEW_FRAMES)).cells[0])
    path.write_bytes(serialise_notebook(notebook))
    assert_export_and_mark_work(scripts, work, path.name)
