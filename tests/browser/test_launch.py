"""The server that `coursework start` runs, for users whose Jupyter is set up in other ways."""

import json
import sys

import nbformat
import pytest

from coursework.bundled import NOTEBOOKS
from coursework.display.explorer import WIDGET_VIEW
from tests.support.jupyterlab import ask, jupyter_lab, logged, resolved, serving

pytestmark = pytest.mark.slow
# Stands for an outside address. It is loopback too, so a failing test still exposes nothing.
ELSEWHERE = "127.0.0.2"
OPEN_DOORS = [  # a file, and the sections in it that set the address and the token
    ("jupyter_server_config.py", "ServerApp", "PasswordIdentityProvider"),
    ("jupyter_server_config.py", "NotebookApp", "NotebookApp"),
    ("jupyter_lab_config.py", "LabApp", "ServerApp"),
]


def start_after(preparation, home, variables=None):
    code = f"{preparation}\nfrom coursework.cli import main; main()"
    return serving([sys.executable, "-c", code, "start", home / "work"], home, variables)


def assert_private(server, home):
    assert resolved(home)["hostname"] == "localhost"
    assert ask(server, "GET", "api/contents").status_code == 200
    for wrong_token in ["", "0" * len(server[1])]:
        assert ask((server[0], wrong_token), "GET", "api/contents").status_code == 403


def new_kernel(server, home):
    """Return the connection file of a kernel that has been started."""
    reply = ask(server, "POST", "api/kernels")
    assert reply.status_code == 201, logged(home)
    return json.loads((home / "runtime" / f"kernel-{reply.json()['id']}.json").read_bytes())


@pytest.mark.parametrize(("name", "address", "token"), OPEN_DOORS)
def test_no_configuration_switches_off_the_token_or_localhost(name, address, token, tmp_path):
    lines = [f"c.{address}.ip = '{ELSEWHERE}'", f"c.{token}.token = ''"]
    (tmp_path / name).write_text("\n".join([*lines, f"c.{address}.base_url = '/was-read/'"]))
    with jupyter_lab(tmp_path) as server:
        assert_private(server, tmp_path)
        assert server[0].endswith("/was-read/")  # the user's other settings still count
    assert f"lab?token={server[1]}" in logged(tmp_path)  # the printed address lets the user in


def test_nor_does_the_environment(tmp_path):
    (tmp_path / "token").touch()
    with start_after("", tmp_path, {"JUPYTER_TOKEN_FILE": tmp_path / "token"}) as server:
        assert_private(server, tmp_path)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("launch")


@pytest.fixture(scope="module")
def server(home):
    (home / "jupyter_server_config.py").write_text("c.IdentityProvider.token = 'my-own'")
    with jupyter_lab(home) as server:
        yield server


def test_a_token_of_the_users_own_is_kept(server, home):
    assert server[1] == "my-own"
    assert_private(server, home)


def test_kernels_are_encrypted(server, home):
    assert new_kernel(server, home)["curve_secretkey"]


def test_kernels_start_where_they_cannot_be_encrypted(tmp_path):
    without_curve = "import zmq; has = zmq.has; zmq.has = lambda it: it != 'curve' and has(it)"
    with start_after(without_curve, tmp_path) as server:
        assert not new_kernel(server, tmp_path).get("curve_secretkey")


def test_an_explorer_that_another_jupyter_saved_opens_as_its_picture(server, home):
    notebook = nbformat.read(NOTEBOOKS[0], as_version=4)
    stored = json.dumps(notebook)
    (explorer,) = (cell for cell in notebook.cells if "explore_threshold(" in cell.source)
    explorer.outputs[-1].data[WIDGET_VIEW] = {"model_id": "gone", "version_major": 2}
    path = home / "work" / "elsewhere.ipynb"
    nbformat.write(notebook, path)
    saved = path.read_bytes()

    opened = ask(server, "GET", f"api/contents/{path.name}").json()["content"]
    outputs = [cell.get("outputs") for cell in opened["cells"]]
    assert outputs == [cell.get("outputs") for cell in json.loads(stored)["cells"]]
    assert path.read_bytes() == saved


def test_a_widget_of_the_users_own_is_left_alone(server, home):
    output = nbformat.v4.new_output("display_data", {WIDGET_VIEW: {"model_id": "mine"}})
    cell = nbformat.v4.new_code_cell("slider", outputs=[output])
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), home / "work" / "mine.ipynb")
    opened = ask(server, "GET", "api/contents/mine.ipynb").json()["content"]
    assert opened["cells"][0]["outputs"] == [output]
