"""Standard output and error, which may go to a closed pipe or to a CI runner.

After `| head`, what is written is dropped, and the command still ends with its own status.
"""

import io
import re
import sys
from typing import Any, TextIO

_ANYWHERE_COMMAND = re.compile(r"##\w*(?=\[)")
"""GitHub Actions obeys `##[error]` anywhere in a line, and `::error::` at its start."""


class _Pipe(io.FileIO):
    broken = False

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            self.broken = True
            return len(data)


def outlast_readers() -> None:
    sys.stdout, sys.stderr = _tolerant(sys.stdout), _tolerant(sys.stderr)


def reader_left() -> bool:
    """Whether nobody reads standard output any more, so that a long listing may stop."""
    return getattr(getattr(sys.stdout.buffer, "raw", None), "broken", False)


def log_line(text: str) -> str:
    """One line that no terminal or CI runner takes for a command, whatever file names it holds."""
    from binoc_vcs.sdk.words import visible

    line = _ANYWHERE_COMMAND.sub(r"\g<0>\\", visible(text))
    return f"./{line}" if line.lstrip().startswith("::") else line


def _tolerant(stream: TextIO) -> TextIO:
    if stream is None or stream.isatty():  # None if it was closed from the start
        return stream
    buffer = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=True)
