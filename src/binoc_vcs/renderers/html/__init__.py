"""One self-contained page. It loads nothing, and needs its script only to search and filter."""

from __future__ import annotations

import base64
import hashlib
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from binoc_vcs.renderers import examples, outline
from binoc_vcs.renderers.html import charts, markup, page, values
from binoc_vcs.sdk import CELLS, ROWS, Report, words

_SCRIPTS = "text.js", "grid.js", "search.js", "page.js"


def render(report: Report) -> str:
    style, script = _asset("report.css"), _asset(*_SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return _template().render(
        page=page.of(report), style=style, script=script, policy=Markup(policy)
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "visible": words.visible,
        "number": "{:,}".format,
        "count": words.count,
        "sentence": markup.sentence,
        "value": markup.value,
        "embedded": markup.embedded,
        "data_url": markup.data_url,
    }
    environment.globals |= {
        "outline": outline,
        "place": examples.place,
        "values": values,
        "charts": charts,
        "kinds": {"cells": CELLS, "rows": ROWS},
    }
    return environment.get_template("report.html")


def _asset(*names: str) -> Markup:
    folder = files(__name__) / "assets"
    return Markup("\n".join((folder / name).read_text("utf-8") for name in names))


def _digest(source: str) -> str:
    """The policy admits our own style and script by their hashes, and so no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
