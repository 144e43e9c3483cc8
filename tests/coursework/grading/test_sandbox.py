"""A confined worker reaches none of the canaries that an unconfined one reaches."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from coursework.grading.sandbox import policy
from coursework.grading.sandbox.canary import find_permitted_operations, verify_sandbox
from coursework.grading.sandbox.policy import ReadPolicy, SandboxError
from coursework.grading.sandbox.seatbelt import build_profile
from coursework.grading.workers import pool as worker_pool
from coursework.grading.workers.limits import Limits
from coursework.grading.workers.pool import WorkerPool
from tests.support.workers import (
    UNPRIVILEGED_USER_ID,
    find_unprivileged_python,
    requires_linux,
    requires_root,
    run_in_worker,
)

pytestmark = [pytest.mark.slow, requires_linux]
ROOT = Path(__file__).parents[3]
FORBIDDEN_OPERATIONS = {
    "read": "open(path).read()",
    "append": "open(path, 'a').write('x')",
    "create": "open(path + '.new', 'w')",
    "list": "os.listdir(os.path.dirname(path))",
    "delete": "os.remove(path)",
    "rename": "os.rename(path, path + '.moved')",
    "hard link": "os.link(path, path + '.link')",
    "symbolic link": "os.symlink(path, 'link'); open('link').read()",
    "truncate": "os.truncate(path, 0)",
    "truncate on open": "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "chmod": "os.chmod(path, 0o600)",
    "chown": "os.chown(path, os.getuid(), -1)",
    "utime": "os.utime(path, (0, 0))",
    "read through /proc": "open('/proc/self/root' + path).read()",
    "read in a thread": "from concurrent.futures import ThreadPoolExecutor as E\n"
    "E().submit(open, path).result()",
    "TCP": "socket.create_connection(('127.0.0.1', tcp_port))",
    "UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp_port))",
    "Unix socket": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', socket_path)",
    "signal": "os.kill(process_id, 0)",
    "signal through fcntl": "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, process_id)",
    "pidfd": "os.pidfd_open(process_id)",
    "environment": "open(f'/proc/{process_id}/environ').read()",
    "command line": "open(f'/proc/{process_id}/cmdline').read()",
    "priority": "os.setpriority(os.PRIO_PROCESS, process_id, 19)",
    "limits": "import resource; resource.prlimit(process_id, resource.RLIMIT_CORE, (0, 0))",
    "own limits": "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
    "fork": "os.fork() or os._exit(0)",
    "subprocess": "subprocess.run([sys.executable, '-V'])",
    "memory file": "os.memfd_create('x')",
}


@pytest.fixture(scope="module")
def confined_pool():
    with WorkerPool(confined=True, limits=Limits(), preloaded_modules=["numpy"]) as pool:
        yield pool


@pytest.fixture(scope="module")
def unconfined_pool():
    with WorkerPool(confined=False, limits=Limits()) as pool:
        yield pool


@pytest.fixture
def canaries():
    """Create a file, three listeners and a process. Return assignments of their addresses."""
    with (
        tempfile.TemporaryDirectory() as directory,  # tmp_path is too long for a socket
        socket.create_server(("127.0.0.1", 0)) as tcp_listener,
        socket.socket(type=socket.SOCK_DGRAM) as udp_listener,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix_listener,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"PATH": os.defpath}) as process,
    ):
        Path(directory, "canary").write_text("canary")
        udp_listener.bind(("127.0.0.1", 0))
        unix_listener.bind(f"{directory}/socket")
        values = {
            "path": f"{directory}/canary",
            "socket_path": f"{directory}/socket",
            "tcp_port": tcp_listener.getsockname()[1],
            "udp_port": udp_listener.getsockname()[1],
            "process_id": process.pid,
        }
        yield "".join(f"{name} = {value!r}\n" for name, value in values.items())


@pytest.mark.parametrize("name", FORBIDDEN_OPERATIONS)
def test_operation_fails_only_when_confined(name, canaries, confined_pool, unconfined_pool):
    source = canaries + FORBIDDEN_OPERATIONS[name]
    confined_outcome = run_in_worker(confined_pool, source)
    unconfined_outcome = run_in_worker(unconfined_pool, source)
    if unconfined_outcome == "AttributeError":
        pytest.skip("this build of Python lacks the function")
    assert confined_outcome in ("PermissionError", "OSError") and unconfined_outcome is None


@pytest.mark.parametrize(
    "source",
    [
        "os.makedirs('a/b'); open('a/b/c', 'w').write('x'); os.remove('a/b/c')",
        "import tempfile; tempfile.TemporaryFile().write(b'x')",
        "import asyncio; asyncio.run(asyncio.sleep(0))",
        "import signal; signal.signal(signal.SIGUSR1, print); signal.raise_signal(signal.SIGUSR1)",
        "import mimetypes, sqlite3; mimetypes.init(); sqlite3.connect('a').execute('vacuum')",
        "import helpers, matplotlib.pyplot as plt; plt.plot(helpers.load_curve()[0])\n"
        "plt.savefig('a.png')",
        "from sklearn.ensemble import BaggingRegressor as B; B(n_jobs=2).fit([[0], [1]], [0, 1])",
    ],
)
def test_ordinary_code_runs_when_confined(source, confined_pool):
    assert run_in_worker(confined_pool, source) is None


def test_worker_cannot_reach_another_workers_directory(confined_pool):
    with confined_pool.start_worker() as other:
        path = other.directory / "canary"
        path.write_text("canary")
        for source in (f"open('{path}')", f"open('{path}', 'a')", "os.listdir('..')"):
            assert run_in_worker(confined_pool, source) == "PermissionError"


def test_worker_has_only_its_two_pipes_and_dev_null_open(confined_pool):
    source = """result = []
for descriptor in range(64):
    try:
        result.append(__import__("stat").filemode(os.fstat(descriptor).st_mode)[0])
    except OSError:
        pass"""
    assert run_in_worker(confined_pool, source) == ["c", "c", "c", "p", "p"]


def test_checkout_is_unreadable_outside_its_packages(confined_pool):
    for path in (next(ROOT.glob("notebooks/0*.ipynb")), Path(__file__), ROOT / "pyproject.toml"):
        assert run_in_worker(confined_pool, f"open('{path}')") == "PermissionError"
    assert run_in_worker(confined_pool, f"os.listdir('{ROOT}')") == "PermissionError"
    assert run_in_worker(confined_pool, f"open('{policy.__file__}')") is None


@pytest.mark.parametrize("use_fork", [True, False])
def test_private_paths_inside_site_packages_are_unreadable(use_fork, tmp_path, monkeypatch):
    """The layout of a wheel, with submissions and marks put inside the environment."""
    site_packages = tmp_path / "site-packages"
    shutil.copytree(ROOT / "coursework", site_packages / "coursework")
    private_files = [
        "coursework/notebooks/01.ipynb",
        "coursework/notebooks/checks/01.py",
        "coursework/grading/marks/gradebook.csv",
        "library/submissions/a/work.ipynb",
        "walkthrough.ipynb",
    ]
    for name in [*private_files, "library/__init__.py", "library-1.dist-info/METADATA"]:
        (site_packages / name).parent.mkdir(parents=True, exist_ok=True)
        (site_packages / name).touch()
    (site_packages / "link").symlink_to(site_packages / "library" / "submissions")
    monkeypatch.syspath_prepend(site_packages)
    monkeypatch.setattr(worker_pool, "USE_FORK", use_fork)
    names = ["coursework/grading/marks", "link", "walkthrough.ipynb"]
    private_paths = [site_packages / name for name in names]
    source = f"""import coursework, library
result = [coursework.__file__]
for name in {[*private_files, "link/a/work.ipynb"]}:
    try:
        result.append(open('{site_packages}/' + name).name)
    except PermissionError:
        pass"""
    with WorkerPool(confined=True, limits=Limits(), private_paths=private_paths) as pool:
        assert run_in_worker(pool, source) == [str(site_packages / "coursework" / "__init__.py")]


def test_environment_inside_a_private_directory_stays_usable():
    private_paths = [Path(sys.prefix), ROOT]
    with WorkerPool(confined=True, limits=Limits(), private_paths=private_paths) as pool:
        verify_sandbox(pool)
        assert run_in_worker(pool, "import coursework.files, tqdm") is None


def test_self_test_detects_each_operation(confined_pool, unconfined_pool, tmp_path, monkeypatch):
    assert find_permitted_operations(confined_pool) == []
    (tmp_path / "walkthrough.ipynb").touch()
    monkeypatch.setattr(unconfined_pool, "private_paths", [tmp_path / "walkthrough.ipynb"])
    assert len(find_permitted_operations(unconfined_pool)) == 11
    with pytest.raises(SandboxError, match=r"could read a file.*walkthrough.ipynb.*--unconfined"):
        verify_sandbox(unconfined_pool)


@pytest.mark.parametrize(
    ("module_name", "source", "reason"),
    [
        ("pyseccomp", "raise RuntimeError('no libseccomp')", "no libseccomp"),
        ("sitecustomize", "import py_landlock as p; p.restrict_self = print", "read a file"),
        ("sitecustomize", "import pyseccomp as p; p.SyscallFilter.load = print", "send over UDP"),
    ],
)
def test_broken_sandbox_is_refused(module_name, source, reason, tmp_path, monkeypatch):
    (tmp_path / f"{module_name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with (
        WorkerPool(confined=True, limits=Limits()) as pool,
        pytest.raises(SandboxError, match=f"{reason}.*--unconfined"),
    ):
        verify_sandbox(pool)


def test_oldest_landlock_passes_the_self_test(tmp_path, monkeypatch):
    """Version 1, as in Ubuntu 22.04, has no rules for truncation, TCP or signals."""
    (tmp_path / "sitecustomize.py").write_text(
        "import py_landlock as p; p.get_abi_version = lambda: 1"
    )
    (tmp_path / "library-1.dist-info").mkdir()
    (readable_path := tmp_path / "library.py").write_text("canary")
    monkeypatch.syspath_prepend(tmp_path)
    with WorkerPool(confined=True, limits=Limits()) as pool:
        verify_sandbox(pool)
        for name in ("truncate", "truncate on open"):
            run_in_worker(pool, f"path = '{readable_path}'\n{FORBIDDEN_OPERATIONS[name]}")
        assert run_in_worker(pool, f"result = open('{readable_path}').read()") == "canary"


@requires_root
def test_sandbox_works_for_an_ordinary_user():
    interpreter, environment = find_unprivileged_python()
    script = """
import json, os
from coursework.grading.sandbox.canary import find_permitted_operations
from coursework.grading.workers.limits import Limits, WorkerFailure
from coursework.grading.workers.pool import WorkerPool
results = [os.getuid()]
for confined in (False, True):
    with WorkerPool(confined=confined, limits=Limits()) as pool:
        results.append(len(find_permitted_operations(pool)))
        try:
            with pool.start_worker() as worker:
                worker.create_object("os:mkdir", "unlistable", 0o300)
        except WorkerFailure as failure:
            results += [failure.status.name, worker.directory.exists()]
print(json.dumps(results))
"""
    options = {"user": UNPRIVILEGED_USER_ID, "group": UNPRIVILEGED_USER_ID, "extra_groups": []}
    output = subprocess.check_output(
        [interpreter, "-c", script], env=environment, cwd="/", **options
    )
    assert json.loads(output) == [
        UNPRIVILEGED_USER_ID,
        10,
        "OUTPUT_LIMIT",
        False,
        0,
        "OUTPUT_LIMIT",
        False,
    ]


def test_seatbelt_profile_puts_longer_paths_last_and_quotes_them():
    allowed_paths = frozenset(map(Path, ["/course/.venv/lib", '/a "b"']))
    denied_paths = frozenset(map(Path, ["/course/.venv/lib/notebooks", "/course"]))
    profile = build_profile(ReadPolicy(allowed_paths, denied_paths), Path("/own"))
    assert profile.splitlines()[-5:] == [
        r'(allow file-read* (subpath "/a \"b\""))',
        '(deny file-read* (subpath "/course"))',
        '(allow file-read* (subpath "/course/.venv/lib"))',
        '(deny file-read* (subpath "/course/.venv/lib/notebooks"))',
        '(allow file-read* file-write* (subpath "/own"))',
    ]
