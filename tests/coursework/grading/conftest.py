import contextlib
import os

import pytest

from coursework.course import Course
from coursework.grading import marking, verdicts
from coursework.grading.pages import rendering
from coursework.grading.workers.limits import Limits
from coursework.grading.workers.pool import WorkerPool
from tests.support.classroom import Classroom, check_without_running


def memoise(function):
    results = {}

    def call(*arguments):
        if (key := repr(arguments)) not in results:
            results[key] = function(*arguments)
        return results[key]

    return call


RENDERERS = {
    name: memoise(getattr(rendering, name))
    for name in ("render_untrusted_markdown", "render_untrusted_output")
}


@pytest.fixture
def shared_typesetting(monkeypatch):
    """Typeset the handouts' questions and model answers once, and not for each test."""
    for name, render in RENDERERS.items():
        monkeypatch.setattr(rendering, name, render)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def classroom(tmp_path, monkeypatch, shared_typesetting):
    monkeypatch.setattr(marking, "check_submissions", check_without_running)
    return Classroom(tmp_path)


@pytest.fixture(scope="session")
def course_pool():
    module_names = verdicts._list_preloaded_modules(set(Course().assignments))
    module_names.append("tests.support.short_time_limit")
    with WorkerPool(confined=True, limits=Limits(), preloaded_modules=module_names) as pool:
        yield pool


@pytest.fixture
def shared_pool(course_pool, monkeypatch):
    """Fork each confined run's workers from one server, which has imported the libraries."""

    def get_pool(**options):
        is_default = options["confined"] and options["limits"] == Limits()
        return contextlib.nullcontext(course_pool) if is_default else WorkerPool(**options)

    monkeypatch.setattr(verdicts, "WorkerPool", get_pool)
    monkeypatch.setattr(course_pool, "close", lambda: None)
