"""Pages from the templates beside this file. Every value is escaped unless it is marked safe."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from qcanon.results.printing import percent

if TYPE_CHECKING:
    import jinja2


@cache
def _environment() -> jinja2.Environment:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("qcanon.reporting", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "number": "{:,}".format}
    return environment


def render(template_name: str, **values: object) -> str:
    """Fills in a template, which may use the filters `percent` and `number`."""
    return _environment().get_template(template_name).render(**values)
