"""The blocks of `.git/info/attributes` that hand files to our drivers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from binoc_vcs import atomic
from binoc_vcs.frozen import frozen
from binoc_vcs.git.repository import Repository, decode, encode, native

_LINE = re.compile(r'^[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|([^#"\s]\S*))[ \t](.*)', re.MULTILINE)


@frozen
class AttributeBlock:
    attribute: str
    marker: str
    files: str
    """What messages call the files that it lists."""
    rivals: str
    """Matches the settings of a `.gitattributes` that must go on applying."""

    def write(self, repository: Repository, patterns: Sequence[str]) -> Iterator[str]:
        """Without patterns, remove it. A new block goes first, so that the user's own lines win."""
        begin, end = f"# {self.marker}:begin\n", f"# {self.marker}:end\n"
        ours = (f"{p.replace(' ', '[[:space:]]')} {self.attribute}=binoc\n" for p in patterns)
        block = "".join([begin, *ours, *self._rivals(repository), end]) if patterns else ""
        path = repository.git_path("info/attributes")
        before = decode(path.read_bytes()) if path.exists() else ""
        after, found = re.subn(f"(?s){begin}.*?{end}", lambda _: block, before)
        after = after if found else block + before
        if after == before:
            return
        if after:
            path.parent.mkdir(exist_ok=True)
            atomic.write(path, encode(after))
        else:
            path.unlink()
        done = f"Listed {self.files} in" if block else f"Removed {self.files} from"
        yield f"{done} .git/info/attributes"

    def _rivals(self, repository: Repository) -> Iterator[str]:
        """`info/attributes` outranks `.gitattributes`, so what is chosen there is said again."""
        if repository.work_tree is None:
            return
        listed = decode(repository.run("ls-files", "-z", "--", "*/.gitattributes")).split("\0")
        for name in (".gitattributes", *sorted(filter(None, listed), key=len)):
            path, folder = repository.work_tree / native(name), name.removesuffix(".gitattributes")
            text = decode(path.read_bytes()) if path.is_file() else ""
            for quoted, bare, settings in _LINE.findall(text):
                for setting in settings.split():
                    if re.fullmatch(self.rivals, setting):
                        pattern = _below(folder, quoted or bare)
                        own = f"-{self.attribute}" if setting == "binary" else setting
                        yield f'"{pattern}" {own}\n' if quoted else f"{pattern} {own}\n"


DIFF = AttributeBlock("diff", "binoc-vcs", "the data files", r"diff=\S+")
MERGE = AttributeBlock(
    "merge", "binoc-vcs:merge", "the tables to merge", r"merge=\S+|-?merge|binary"
)


def _below(folder: str, pattern: str) -> str:
    """A pattern of the `.gitattributes` in a folder, as the root would write it."""
    if not folder:
        return pattern
    anywhere = "" if "/" in pattern else "**/"
    return folder.replace(" ", "[[:space:]]") + anywhere + pattern.lstrip("/")
