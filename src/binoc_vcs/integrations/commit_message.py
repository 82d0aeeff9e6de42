"""The data summary in a commit message."""

import os
import re
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.git.repository import Repository, decode, encode

HEADING = "Data changes, by git binoc:"
MESSAGE_SOURCE = "PRE_COMMIT_COMMIT_MSG_SOURCE"
"""Where git took the message from. The pre-commit framework sets this, and so does our hook."""
_SUMMARY = re.compile(rf"\n\n{HEADING}(?:\n+(?: *- .*|Claims:|Changes:|\*.*\*))*")
_SCISSORS = "-" * 24 + " >8 " + "-" * 24
"""Below this comment, `commit -v` shows the diff."""
_AUTOMATIC_MARKS = "#;@!$%^&|:"
"""What git chooses from under `core.commentChar=auto`."""


def summarise(repository: Repository, message: Path, summary: str) -> None:
    """Put a summary below the user's text, and above trailers and git's comments.

    An amended commit's change is more than what is staged, so it only loses its old summary.
    """
    text = _SUMMARY.sub("", decode(message.read_bytes()))
    if os.environ.get(MESSAGE_SOURCE, "") in ("", "message", "template"):
        cut = _end_of_prose(text, _comment_mark(repository))
        rest = text[cut:] if text.startswith("\n", cut) else f"\n{text[cut:]}"
        text = f"{text[:cut]}\n\n{HEADING}\n\n{summary.rstrip()}{rest}"
    atomic.write(message, encode(text))


def _comment_mark(repository: Repository) -> str:
    """A regular expression for what starts a comment."""
    # The two keys are one setting, so the last one given counts.
    found = repository.ask("config", "--get-regexp", r"^core\.comment(char|string)$")
    mark = found.rpartition("\n")[2].partition(" ")[2] if found else "#"
    return f"[{re.escape(_AUTOMATIC_MARKS)}]" if mark.lower() == "auto" else re.escape(mark)


def _end_of_prose(text: str, mark: str) -> int:
    if os.environ.get("GIT_EDITOR") != ":":  # git says so if no editor opens, and adds no comments
        text = re.split(rf"(?m)^{mark} {_SCISSORS}$", text)[0]
        lines = text.splitlines(keepends=True)
        while lines and re.match(mark, lines[-1]):
            lines.pop()
        text = "".join(lines)
    trailers = re.search(rf"\n\n[\w-]+: .*(?:\n(?:[\w-]+: |[ \t]|{mark}).*|\n)*\Z", text)
    return trailers.start() if trailers else len(text.rstrip())
