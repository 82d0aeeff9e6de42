"""Where results go: stdout, git's pager, or files."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.comparison.project import git_setting, pager
from binoc_vcs.comparison.rendering import renderer
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk.report import Report, Verbosity

_BY_SUFFIX = {".json": "json", ".html": "html", ".htm": "html", ".md": "markdown"}
_MIN_WIDTH = 40
"""Columns. A narrower terminal wraps the lines, as a table would not fit anyway."""
_NOT_FOUND = 127
"""The status of a shell that found no such command."""


@dataclass(frozen=True)
class Output:
    """How a report is to be shown, as the options in `options.output` say."""

    format: str | None = None
    output: Sequence[str] = ()
    quiet: bool = False
    verbosity: Verbosity | None = None
    stat: bool = False
    color: str = "auto"
    max_chars: int | None = None
    strict: bool = False

    def __post_init__(self) -> None:
        """Refuse a bad format or place before the work, not after it."""
        for format in self.formats:
            renderer(format)
        for _, path in self._files():
            if not path.parent.is_dir():
                raise BinocError(
                    f"Cannot write {path}: the folder does not exist. Create it first."
                )

    @property
    def formats(self) -> set[str]:
        return {self._printed(), *(format for format, _ in self._files())}

    def show(self, report: Report, *, paged: bool = True) -> None:
        report = replace(
            report,
            verbosity=self.verbosity or report.verbosity,
            stat=self.stat,
            max_chars=self.max_chars,
        )
        for format, path in self._files():
            atomic.write(path, _encoded(renderer(format)(report)))
        if not self.quiet:
            width = max(_MIN_WIDTH, shutil.get_terminal_size().columns)
            text = renderer(self._printed())(replace(report, color=self._colored(), width=width))
            if paged and sys.stdout.isatty() and (command := pager()):
                _page(command, text)
            else:
                write(text)
        if self.strict and any(s.notice or not s.changeset.complete for s in report.sections):
            raise BinocError("The result is incomplete (--strict): some data could not be read.")

    def _printed(self) -> str:
        watched = sys.stdout.isatty() or self.color == "always"
        return self.format or ("terminal" if watched and not self.max_chars else "markdown")

    def _colored(self) -> bool:
        if self.color != "auto":
            return self.color == "always"
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        watched = sys.stdout.isatty() or "GIT_PAGER_IN_USE" in os.environ
        return wanted and watched and git_setting("color.ui") not in ("false", "never")

    def _files(self) -> list[tuple[str, Path]]:
        targets = []
        for target in self.output:
            named = re.fullmatch(r"([a-z][\w-]+):(.+)", target)  # one letter would be a drive
            path = Path(named[2] if named else target)
            usual = _BY_SUFFIX.get(path.suffix.lower()) or self.format or "markdown"
            targets.append((named[1] if named else usual, path))
        return targets


def write(result: str | bytes) -> None:
    """UTF-8 and LF, whatever the locale and the platform."""
    sys.stdout.buffer.write(result if isinstance(result, bytes) else _encoded(result))
    sys.stdout.buffer.flush()


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _page(command: str, text: str) -> None:
    env = {"LESS": "FRX", "LV": "-c", "LESSCHARSET": "utf-8", **os.environ}
    with contextlib.suppress(BrokenPipeError):
        if (
            subprocess.run(command, shell=True, input=_encoded(text), env=env).returncode
            == _NOT_FOUND
        ):
            write(text)
