"""Fresh environments outside the checkout. These tests download packages."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import GROWN, ROOT, Repo


@pytest.fixture
def source(tmp_path):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    copy = Repo.create(tmp_path / "source")
    for name in ("src", "man"):
        shutil.copytree(ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    copy.commit(
        {
            n: (ROOT / n).read_bytes()
            for n in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml")
        }
    )
    return copy


def fresh(folder, requirement, monkeypatch):
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, folder], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", folder, requirement], check=True)
    ours = str(Path(sys.executable).parent)
    others = [entry for entry in os.environ["PATH"].split(os.pathsep) if entry != ours]
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder / Path(ours).name), *others]))
    assert Path(shutil.which("git-binoc")).is_relative_to(folder)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_does_the_main_jobs(route, source, repo, tmp_path, monkeypatch):
    requirement = f"git+{source.path.as_uri()}"
    if route == "wheel":
        source.run("uv", "build", "--quiet", "--wheel")
        [requirement] = source.path.glob("dist/*.whl")
    fresh(tmp_path / "env", requirement, monkeypatch)
    assert "1 cell changed" in repo.git("binoc-diff", "v1", "v2")
    assert "<mark>4</mark>" in repo.git("binoc-diff", "v1", "v2", "--format", "html")
    assert "$defs" in repo.binoc("schema", "changeset")
    assert (tmp_path / "env/share/man/man1/git-binoc-diff.1").exists()
    repo.binoc("install", "--hooks")
    repo.write({"data/t.csv": GROWN})
    assert "1 row added" in repo.run("git", "commit", "-am", "Oak").stderr
    assert "1 row added" in repo.git("notes", "--ref=binoc", "show")


def test_pre_commit_builds_its_own_environment(source, repo):
    entry = {"repo": str(source.path), "rev": source.git("rev-parse", "HEAD").strip()}
    config = {"repos": [entry | {"hooks": [{"id": "binoc-draft"}]}]}
    repo.commit({".pre-commit-config.yaml": json.dumps(config)})
    repo.run("pre-commit", "install")
    repo.write({"data/t.csv": GROWN})
    assert "1 row added" in repo.run("git", "commit", "-am", "Oak").stderr


def test_the_example_plugin(repo, tmp_path):
    example, site = shutil.copytree(ROOT / "examples/fasta", tmp_path / "fasta"), tmp_path / "site"
    repo.run(sys.executable, "-m", "pip", "install", "--quiet", "--target", site, example)
    for side in ("before", "after"):
        repo.commit({"genes.fa": (example / "vector" / side / "genes.fa").read_bytes()}, side)
    installed = {"PYTHONPATH": str(site)}
    assert "1 sequence added" in repo.git(
        "binoc-diff", "before", "after", "-o", "c.json", **installed
    )
    assert (
        repo.binoc("extract", "c.json", "genes.fa", "sequences_added", **installed)
        == ">gamma\nGGCC\n"
    )
    assert "fasta.write" in repo.binoc("rules", **installed)
    check = "import sys; from binoc_vcs import sdk; sdk.check_vector(sys.argv[1])"
    repo.run(sys.executable, "-c", check, example / "vector", **installed)
    assert "fasta.write, which is not installed" in repo.error("extract", "c.json", "genes.fa")
