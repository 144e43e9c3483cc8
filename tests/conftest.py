import gc
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from tests.support.forking import fork_kernels, stop_fork_server

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """On Windows, pyzmq gives this harmless warning. As an error it would stop every kernel."""
    config.addinivalue_line("filterwarnings", "ignore:Proactor event loop:RuntimeWarning")


def pytest_collection_modifyitems(items):
    """Start with the longest module, so that no process is left to finish it alone."""
    items.sort(key=lambda item: item.path.name != "test_install.py")


def pytest_collection_finish():
    """Spare the garbage collector from visiting the imported modules again and again."""
    gc.freeze()


def pytest_sessionfinish():
    stop_fork_server()


@pytest.fixture(scope="module")
def forked_kernels():
    """Kernels start with the libraries imported. Without this fixture they start as usual."""
    with pytest.MonkeyPatch.context() as patch:
        fork_kernels(patch)
        yield


@pytest.fixture
def course_files():
    if not os.environ.get("COURSE_FILES"):
        pytest.skip("COURSE_FILES does not name a folder with the courses' own files")
    return Path(os.environ["COURSE_FILES"]).resolve()


@pytest.fixture
def rng():
    return np.random.default_rng(0)
