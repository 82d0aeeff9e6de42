"""git's own three-way merge of lines."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from binoc_vcs.git.repository import GitError, decode

_MAX_CONFLICTS = 127
"""`git merge-file` exits with the number of conflicts up to this, and with more if it fails."""


def merge(
    versions: Sequence[bytes], labels: Sequence[str], marker_size: int, style: str
) -> tuple[bytes, bool] | None:
    """The result and whether it is clean, or None for binary content. No repository is needed.

    `versions` and `labels` are in the order base, ours, theirs.
    """
    options = [f"--marker-size={marker_size}", *([] if style == "merge" else [f"--{style}"])]
    with tempfile.TemporaryDirectory(prefix="binoc-") as folder:
        for number in (1, 0, 2):
            (file := Path(folder, str(number))).write_bytes(versions[number])
            options += ["-L", labels[number], str(file)]
        done = subprocess.run(["git", "merge-file", "--stdout", *options], capture_output=True)
    if 0 <= done.returncode <= _MAX_CONFLICTS:
        return done.stdout, not done.returncode
    if any(b"\0" in data for data in versions):
        return None
    raise GitError(f"git merge-file failed: {decode(done.stderr).strip()}")
