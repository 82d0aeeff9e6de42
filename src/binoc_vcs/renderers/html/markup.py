"""The only places where data becomes HTML other than through the templates' escaping."""

from __future__ import annotations

import base64
import json
import re

from markupsafe import Markup, escape

from binoc_vcs.renderers.html.values import Drawn, TextRun
from binoc_vcs.sdk import words
from binoc_vcs.sdk.previews import Thumbnail

_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_RIGHT_TO_LEFT = re.compile(
    rf"((?<=')[^'→]{{0,200}}[{_RTL}][^'→]*(?=')|[{_RTL}](?:[{_RTL}\d .-]*[{_RTL}])?)"
)
"""A quoted value that holds such letters, or else a phrase of them."""
_ENDS_A_SCRIPT = str.maketrans({c: f"\\u{ord(c):04x}" for c in "<>&"})


def sentence(text: str) -> Markup:
    """Right-to-left values are isolated, or two of them would turn the arrow between them."""
    text = words.visible(text)
    parts = [text] if text.isascii() else _RIGHT_TO_LEFT.split(text)
    return Markup().join(Markup("<bdi>%s</bdi>") % p if n % 2 else p for n, p in enumerate(parts))


def value(drawn: Drawn) -> Markup:
    return escape(drawn) if isinstance(drawn, str) else Markup().join(map(_run, drawn))


def embedded(data: object) -> Markup:
    """JSON that cannot end the element that holds it."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return Markup(text.translate(_ENDS_A_SCRIPT))


def data_url(image: Thumbnail) -> str:
    return f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"


def _run(run: TextRun) -> Markup:
    inner = Markup("<span>%s</span>") % run.text if run.style == "gap" else escape(run.text)
    if run.style:
        inner = Markup('<span class="%s">%s</span>') % (run.style, inner)
    return Markup("<mark>%s</mark>") % inner if run.differs else inner
