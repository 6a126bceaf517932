"""The pages' templates, style sheets and scripts."""

from pathlib import Path

import jinja2
from markupsafe import Markup

from videoaesbench.report.drawing import inline_svg
from videoaesbench.report.table import to_html
from videoaesbench.text import plural, printable

_ASSETS = Path(__file__).parent / "assets"


def asset(name: str) -> Markup:
    return Markup((_ASSETS / name).read_text(encoding="utf-8"))


def template(name: str, **helpers: object) -> jinja2.Template:
    environment = jinja2.Environment(
        bytecode_cache=jinja2.FileSystemBytecodeCache(),  # Compiling is a tenth of a short run.
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        table=lambda table: Markup(to_html(table)),
        svg=lambda chart: Markup(inline_svg(chart)),
        plural=plural,
        printable=printable,
    )
    environment.globals.update(helpers)
    return environment.get_template(name)
