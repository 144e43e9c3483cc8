"""Opening JupyterLab."""

import os
import sys
from pathlib import Path


def launch_jupyterlab(directory: Path) -> None:
    """Run JupyterLab on `directory` until the user stops it."""
    from jupyterlab.labapp import LabApp  # slow to load

    from coursework.server import PrivateServer

    # Without this, a kernel named python3 in the user's own Jupyter directory could win over ours.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join(
        [str(Path(sys.executable).parent), os.environ.get("PATH", "")]
    )
    # labconfig/ turns off the prompt about Jupyter's news, which would cover the notebook.
    config_paths = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).parent)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config_paths))
    options = [
        f"--ServerApp.root_dir={directory.resolve()}",
        "--ServerApp.allow_root=True",  # containers often have no other user
        "--ServerApp.contents_manager_class=coursework.server.WidgetStrippingContentsManager",
        "--ContentsManager.pre_save_hook=coursework.widgets.strip_widgets_on_save",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.news_url=None",
    ]
    LabApp.serverapp_class = PrivateServer
    LabApp.launch_instance(argv=options)
