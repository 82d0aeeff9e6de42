"""HDF5 and NetCDF-4, read by a child process.

The HDF5 library crashes or loops on about one damaged file in a hundred, which must spoil only
that file. One child serves all files, and ends when its input closes.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import uuid
from dataclasses import replace
from functools import cache, partial
from typing import Any

from binoc_vcs.rules.arrays.model import ArrayFile
from binoc_vcs.sdk import DamagedError, Item, UnreadableError
from binoc_vcs.sdk.items import digest, reading

_CRASHES = ("SIGSEGV", "SIGABRT", "SIGFPE", "SIGBUS", "SIGILL", "SIGPROF")
"""The last is how the child ends a loop."""


def read(item: Item) -> ArrayFile:
    ask = partial(_ask, item, uuid.uuid4())
    file: ArrayFile = ask("contents")
    variables = {}
    for name, found in file.variables.items():
        # Without chunks, an unread variable is known to be unchanged only if the file is.
        stored = partial(ask, "digest", name) if found.chunks else partial(digest, item)
        variables[name] = replace(
            found, read=partial(ask, "read", name), digest=stored if found.unread else None
        )
    return replace(file, variables=variables)


class _Child:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None
        atexit.register(self.stop)

    def ask(self, request: object) -> Any:
        with self.lock:
            # -P keeps the working tree off the child's import path.
            command = [sys.executable, "-P", "-m", f"{__package__}.hdf5_process"]
            pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
            self.process = process = self.process or subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=quiet
            )
            assert process.stdin and process.stdout
            try:
                process.stdin.write(pickle.dumps(request))
                process.stdin.flush()
                return pickle.load(process.stdout)
            except (EOFError, BrokenPipeError, pickle.UnpicklingError):
                status = process.wait()
                self.stop()
                if status < 0 and signal.Signals(-status).name in _CRASHES:
                    return DamagedError(
                        "the HDF5 file is corrupt (it made the library crash or loop)"
                    )
                return UnreadableError(f"the process that reads HDF5 ended with status {status}")
            except BaseException:  # its answer would be taken for that to the next request
                self.stop()
                raise

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()


@cache
def _child_of(process_id: int) -> _Child:
    """A worker that was forked needs a child of its own."""
    return _Child()


def _ask(item: Item, version: uuid.UUID, method: str, *arguments: object) -> Any:
    answer = _child_of(os.getpid()).ask((item.local_path(), version, method, arguments))
    if isinstance(answer, Exception):
        with reading(item):
            raise answer
    return answer
