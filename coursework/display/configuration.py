"""How figures, explorers and reports are displayed. An export replaces the default."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

if TYPE_CHECKING:
    from coursework.display.explorer import Explorer

# The data and the metadata of one output.
DisplayData = tuple[dict[str, Any], dict[str, Any]]


@dataclass(frozen=True)
class DisplayConfiguration:
    """Sizes are in inches. A formatter of None gives a PNG, with a live widget for an explorer."""

    single_panel_size: tuple[float, float] = (7.2, 4.0)
    multi_panel_size: tuple[float, float] = (10.0, 4.0)
    format_figure: Callable[[Figure], DisplayData] | None = None
    format_explorer: Callable[["Explorer"], DisplayData] | None = None
    writes_reports: bool = True


_configuration = DisplayConfiguration()


def get_configuration() -> DisplayConfiguration:
    return _configuration


def set_configuration(configuration: DisplayConfiguration) -> None:
    global _configuration
    _configuration = configuration
