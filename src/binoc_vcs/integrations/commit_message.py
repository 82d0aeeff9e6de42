"""The data summary in a commit message."""

import os
import re
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.git.repository import decode, encode

HEADING = "Data changes, by git binoc:"
MESSAGE_SOURCE = "PRE_COMMIT_COMMIT_MSG_SOURCE"
"""Where git took the message from. The pre-commit framework sets this, and so does our hook."""
_SUMMARY = re.compile(rf"\n\n{HEADING}(?:\n+(?:- .*|Claims:|Changes:|\*.*\*))*")
_TRAILERS = re.compile(r"\n\n(?:[\w-]+: .*\n*)+\Z")


def summarise(message: Path, summary: str) -> None:
    """Put a summary below the user's text, and above trailers and git's comments.

    An amended commit's change is more than what is staged, so it only loses its old summary.
    """
    text = _SUMMARY.sub("", decode(message.read_bytes()))
    if os.environ.get(MESSAGE_SOURCE, "") in ("", "message", "template"):
        written = text.partition("\n#")[0]
        trailers = _TRAILERS.search(written)
        cut = trailers.start() if trailers else len(written.rstrip())
        text = f"{text[:cut]}\n\n{HEADING}\n\n{summary.rstrip()}{text[cut:]}"
    atomic.write(message, encode(text))
