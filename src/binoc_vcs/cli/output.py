"""Where results go: stdout, git's pager, or files."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.cli import streams
from binoc_vcs.comparison.project import git_setting, pager
from binoc_vcs.comparison.rendering import renderer
from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.report import Report, Verbosity

_BY_SUFFIX = {".json": "json", ".html": "html", ".htm": "html", ".md": "markdown"}
_MIN_WIDTH = 40
"""Columns. A narrower terminal wraps the lines, as a table would not fit anyway."""
_NOT_FOUND = 127
"""The status of a shell that found no such command."""
_REPLAYED = 10_000
"""So many texts are kept in case the pager does not exist. No pipe holds more before it breaks."""


@frozen
class OutputOptions:
    """How a report is to be shown, as the options in `options.output` say."""

    format: str | None = None
    output: Sequence[str] = ()
    quiet: bool = False
    verbosity: Verbosity | None = None
    stat: bool = False
    color: str = "auto"
    max_chars: int | None = None
    max_rows: int | None = None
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

    @property
    def reads_data(self) -> bool:
        """Whether a format shows more than the changesets hold, and so needs their origin."""
        return "html" in self.formats

    def show(self, report: Report, *, paged: bool = True) -> None:
        report = replace(
            report,
            verbosity=self.verbosity or report.verbosity,
            stat=self.stat,
            max_chars=self.max_chars,
            max_rows=self.max_rows,
        )
        for format, path in self._files():
            atomic.write(path, _encoded(renderer(format)(report)))
        if not self.quiet:
            width = max(_MIN_WIDTH, shutil.get_terminal_size().columns)
            text = renderer(self._printed())(
                replace(report, color=colored(self.color), width=width)
            )
            if paged:
                stream([text])
            else:
                write(text)
        if self.strict and any(s.notice or not s.changeset.complete for s in report.sections):
            raise BinocError("The result is incomplete (--strict): some data could not be read.")

    def _printed(self) -> str:
        watched = sys.stdout.isatty() or self.color == "always"
        return self.format or ("terminal" if watched and not self.max_chars else "markdown")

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


def stream(texts: Iterable[str]) -> None:
    """Write texts as they come, through git's pager on a terminal, until nobody reads them."""
    rest = iter(texts)
    first = next(rest, "")
    texts = chain([first], rest)
    if first and is_watched() and (command := pager()):
        texts = _page(command, texts)
    for text in texts:
        write(text)
        if streams.reader_left():
            break


def is_watched() -> bool:
    return sys.stdout.isatty()


def colored(when: str = "auto") -> bool:
    if when != "auto":
        return when == "always"
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    watched = is_watched() or "GIT_PAGER_IN_USE" in os.environ
    return wanted and watched and git_setting("color.ui") not in ("false", "never")


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _page(command: str, texts: Iterator[str]) -> Iterable[str]:
    """Feed the pager until the reader leaves it. If it does not exist, return what is to show."""
    env = {"LESS": "FRX", "LV": "-c", "LESSCHARSET": "utf-8", **os.environ}
    start: list[str] = []
    pager = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, env=env)
    assert pager.stdin
    try:
        with contextlib.suppress(BrokenPipeError), pager.stdin:
            for text in texts:
                start += [text] * (len(start) < _REPLAYED)
                pager.stdin.write(_encoded(text))
                pager.stdin.flush()
    finally:
        _wait_for(pager)
    return chain(start, texts) if pager.returncode == _NOT_FOUND else ()


def _wait_for(pager: subprocess.Popen[bytes]) -> None:
    """Ctrl-C is the pager's own key. Leaving it behind would spoil the terminal."""
    while pager.returncode is None:
        with contextlib.suppress(KeyboardInterrupt):
            pager.wait()
