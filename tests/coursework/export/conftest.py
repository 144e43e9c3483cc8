import pytest

from tests.support.offline_browser import open_offline_browser


@pytest.fixture(scope="module")
def browser():
    with open_offline_browser() as browser:
        yield browser


@pytest.fixture(autouse=True)
def close_pages(request):
    yield
    if "browser" in request.fixturenames:
        for page in request.getfixturevalue("browser").pages:
            page.close()
