import pytest
from support import TREES, Repo

from binoc_vcs.git.objects import Objects
from binoc_vcs.git.repository import Repository


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_trees_and_commits_are_read_as_git_reads_them(tmp_path, algorithm):
    repo = Repo.create(tmp_path / "repo", f"--object-format={algorithm}")
    repo.commit({"d/t.csv": TREES, "a b.txt": "x"})
    head, tree = repo.git("rev-parse", "HEAD", "HEAD^{tree}").split()
    objects = Objects(Repository.find(repo.path))
    listed = [f"{mode:06o} {oid} {name}" for name, mode, oid in objects.tree(tree)]
    layout = "--format=%(objectmode) %(objectname) %(path)"
    assert listed == repo.git("ls-tree", layout, tree).splitlines()
    assert objects.commit(head) == (tree, ())

    odd = f"tree {tree}\nparent {head}\nauthor a <a> never 0000\ncommitter a\n\nparent x\n"
    oid = repo.git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=odd)
    assert objects.commit(oid.strip()) == (tree, (head,))
