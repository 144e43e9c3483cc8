"""Adds the checks files to a wheel. Hatch cannot relocate Python files in an editable install."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ChecksHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for path in Path(self.root, "notebooks", "checks").glob("*.py"):
                build_data["force_include"][str(path)] = f"coursework/notebooks/checks/{path.name}"
