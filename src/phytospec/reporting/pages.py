"""HTML and Markdown pages from templates. Users' text is escaped in both."""

import base64
import math
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape


def inline_picture(path: Path) -> str:
    """A picture as a data URI, so that a page is one file."""
    kind = "svg+xml" if path.suffix == ".svg" else "png"
    return f"data:image/{kind};base64," + base64.b64encode(path.read_bytes()).decode()


def cell(value: Any) -> str:
    """A table cell: four significant digits for a number, and a dash for a missing one."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "\N{EN DASH}"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return str(value)


def markdown_text(value: Any) -> str:
    """Text that Markdown shows as it is, on one line."""
    return re.sub(r"([\\`*\[\]<>|&$~#!]|\b_|_\b)", r"\\\1", " ".join(cell(value).split()))


def render(template: str, **context: Any) -> str:
    """Fill a template, named by its path in the package, e.g. `reporting/templates/index.html`.

    HTML pages extend `reporting/templates/base.html` (blocks `title` and `body`) and may import
    `table(frame)` from `reporting/templates/table.html`.
    """
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parents[1]),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(inline_picture=inline_picture, cell=cell, md=markdown_text)
    return environment.get_template(template).render(context)
