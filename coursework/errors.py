"""The error for things that the reader can put right without seeing a traceback."""


class UserError(ValueError):
    """A ValueError that Jupyter shows as its message alone."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()
