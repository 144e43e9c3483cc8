"""The Jinja environment of every generated page."""

from typing import Any

import jinja2

ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("coursework", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)


def render_template(template_path: str, /, **values: Any) -> str:
    """Render `template_path`, which is relative to the package, as in `extends` and `include`.

    Values are escaped unless they are `Markup`. An undefined variable raises.
    """
    return ENVIRONMENT.get_template(template_path).render(values)
