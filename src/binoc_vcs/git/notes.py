"""Notes as sets of lines, written so that concurrent writers lose nothing.

`git notes add` overwrites the ref without checking it. Here each write builds a commit on the
tip it read, and moves the ref only if the tip is still that one.
"""

from collections.abc import Mapping, Sequence

from binoc_vcs.errors import BinocError
from binoc_vcs.git import refs, revisions
from binoc_vcs.git.objects import MissingObjectError, Objects
from binoc_vcs.git.repository import GitError, decode

REF = "refs/notes/binoc"
Lines = Mapping[str, Sequence[bytes]]
"""Lines of notes, by the id of the commit that they annotate."""
_FALLBACK_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "binoc-vcs"), ("EMAIL", "binoc-vcs@localhost"))
}
"""For a machine without a git identity, as in CI."""


class Notes:
    """The notes as one commit of the notes ref holds them."""

    def __init__(self, objects: Objects, tip: str = REF) -> None:
        self.objects = objects
        self.tip = revisions.find(objects.repository, tip)
        self.files: dict[str, list[tuple[str, str]]] = {}
        """Per annotated commit, the path and blob of its note at each fan-out depth."""
        listing = objects.repository.run("ls-tree", "-rz", self.tip) if self.tip else b""
        for entry in filter(None, decode(listing).split("\0")):
            info, _, path = entry.partition("\t")
            commit, blob = path.replace("/", ""), info.split()[2]
            if len(commit) == len(blob):  # git lets other files lie among the notes
                self.files.setdefault(commit, []).append((path, blob))

    def lines(self, commit: str) -> list[bytes]:
        blobs = [self.objects.read(blob) for _, blob in self.files.get(commit, ())]
        return [line for blob in blobs for line in blob.split(b"\n") if line.strip()]

    def readable_lines(self, commit: str) -> list[bytes]:
        """The lines of a commit's note, or none if a partial clone lacks it."""
        try:
            return self.lines(commit)
        except MissingObjectError:
            return []


def add(
    objects: Objects,
    lines: Lines,
    *,
    merged: str | None = None,
    together: Sequence[refs.RefMove] = (),
    reason: str = "git binoc",
) -> None:
    """Add lines to the notes of commits. Every line already there is kept.

    `merged` is the tip of other notes that the lines come from. The refs in `together` move in
    the same transaction as the notes.
    """
    notes, retries = Notes(objects), refs.Retries()
    while moves := [*_moves(notes, lines, merged), *together]:
        try:
            refs.move(objects.repository, moves, reason)
            return
        except GitError as error:
            retries.pause()
            seen, notes = notes.tip, Notes(objects)
            if not retries.allow(error, overtaken=notes.tip != seen):
                raise


def _moves(notes: Notes, lines: Lines, merged: str | None) -> list[refs.RefMove]:
    """The move of the notes ref to a new commit that has the lines, unless it has them already."""
    from binoc_vcs.git import trees

    repository, files = notes.objects.repository, _changed_files(notes, lines)
    if not files and not merged:
        return []
    base = notes.tip and revisions.resolve(repository, notes.tip, "tree")
    try:
        tree = trees.edited(notes.objects, base, files)
    except MissingObjectError as error:
        raise BinocError(f"git cannot read the tree of {REF}. `git fsck` says why.") from error
    parents = [word for parent in (notes.tip, merged) if parent for word in ("-p", parent)]
    known = all(repository.ask("var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER"))
    message = "Merge binoc notes" if merged else "Record changesets"
    identity = {} if known else _FALLBACK_IDENTITY
    commit = repository.text("commit-tree", tree, *parents, "-m", message, env=identity)
    return [refs.RefMove(REF, commit, notes.tip)]


def _changed_files(notes: Notes, lines: Lines) -> dict[str, bytes | None]:
    """Each note that gains a line ends up in one file, whatever depths it was found at."""
    files: dict[str, bytes | None] = {}
    for commit, new in lines.items():
        try:
            old = notes.lines(commit)
        except MissingObjectError as error:
            raise BinocError(
                f"The note on {commit} is not in this clone. Run `git binoc sync` first."
            ) from error
        if fresh := [line for line in dict.fromkeys(new) if line not in old]:
            files |= {path: None for path, _ in notes.files.get(commit, ())}
            files[f"{commit[:2]}/{commit[2:]}"] = b"\n".join([*old, *fresh, b""])
    return files
