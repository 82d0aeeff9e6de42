"""DVC's two hashes. Before version 3 it turned CRLF into LF in each MiB that looked like text."""

import hashlib
from pathlib import Path

_TEXT = bytes(range(32, 127)) + b"\n\r\t\f\b"


def md5(path: Path, scheme: str) -> str:
    running = hashlib.md5(usedforsecurity=False)
    with path.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            convert = scheme == "md5-dos2unix" and _looks_like_text(chunk[:512])
            running.update(chunk.replace(b"\r\n", b"\n") if convert else chunk)
    return running.hexdigest()


def _looks_like_text(start: bytes) -> bool:
    return b"\0" not in start and len(start.translate(None, _TEXT)) <= 0.3 * len(start)
