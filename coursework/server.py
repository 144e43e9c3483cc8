"""How the server behind `coursework start` differs from Jupyter's own."""

import secrets
from typing import Any

import zmq
from jupyter_client.manager import KernelManager
from jupyter_server.auth.identity import PasswordIdentityProvider
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from coursework.widgets import strip_widgets


class PrivateServer(ServerApp):
    """Listens on localhost and asks for a token, whatever the user's configuration says.

    Jupyter knows each setting by several names, some of which beat the command line. So they are
    set here, when all of those have been read and no port is open yet.
    """

    def init_configurables(self) -> None:
        self.ip = "localhost"
        self.identity_provider_class = PasswordIdentityProvider
        super().init_configurables()
        if not self.identity_provider.token:
            self.identity_provider.token = secrets.token_hex(24)
            self.identity_provider.token_generated = True  # or the printed address would omit it

        # Keeps other users of the machine from listening to a kernel. It takes jupyter-server 2.20,
        # which we cannot ask of a hub, and without the other two no kernel would start.
        possible = zmq.has("curve") and hasattr(KernelManager, "transport_encryption")
        if possible and getattr(self.kernel_manager, "transport_encryption", None) == "disabled":
            self.kernel_manager.transport_encryption = "auto"


class WidgetStrippingContentsManager(AsyncLargeFileManager):
    """Opens each explorer as its picture, even if another Jupyter saved the dead widget too."""

    async def get(self, *arguments: Any, **options: Any) -> Any:
        model = await super().get(*arguments, **options)
        if model["type"] == "notebook" and model["content"]:
            strip_widgets(model["content"])
        return model
