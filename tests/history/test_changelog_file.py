import re
import subprocess

from support import GROWN


def test_old_tags_are_filled_in_once_and_in_order(repo):
    repo.commit({"data/t.csv": GROWN})
    repo.binoc("release", "v3")
    repo.binoc("changelog", "--releases", "--write")
    text = (repo.path / "CHANGELOG.md").read_text("utf-8")
    assert [line[:7] for line in text.splitlines() if line.startswith("## ")] == [
        "## [v3]",
        "## [v2]",
        "## [v1]",
    ]
    repo.binoc("changelog", "--releases", "--write")
    assert (repo.path / "CHANGELOG.md").read_text("utf-8") == text
    repo.write({"CHANGELOG.md": text.replace("<!-- binoc-vcs:end v2 -->", "")})
    assert "lacks its partner" in repo.error("changelog", "--releases", "--write")


def test_a_changelog_that_links_out_of_the_repository_is_refused(repo, tmp_path):
    (repo.path / "CHANGELOG.md").symlink_to(tmp_path / "outside.md")
    assert "leads out" in repo.error("release", "v3")
    assert not (tmp_path / "outside.md").exists()


def test_an_incomplete_block_is_replaced_only_while_nobody_has_edited_it(repo):
    file, blob = repo.path / "CHANGELOG.md", repo.git("rev-parse", "v2:data/t.csv").strip()
    stored = repo.path / ".git/objects" / blob[:2] / blob[2:]
    stored.rename(repo.path / "aside")
    repo.binoc("changelog", "--releases", "--write")
    incomplete = file.read_text("utf-8")
    (repo.path / "aside").rename(stored)
    edited = incomplete.replace("### Changed", "The cedar grew.")
    for text, replaced in ((edited, False), (incomplete, True)):
        repo.write({"CHANGELOG.md": text})
        repo.binoc("changelog", "--releases", "--write")
        assert ("1 cell changed" in file.read_text("utf-8")) == replaced
    repo.git("tag", "-d", "v2")
    assert "already has a block for v2" in repo.error("release", "v2")


def test_writers_at_once_all_survive_and_take_their_places(repo):
    for n in range(7):
        repo.commit({"data/t.csv": GROWN + f"{10 + n},yew,9\n"}, message=f"Step {n}")
    ranges = [f"HEAD~{n + 1}..HEAD~{n}" for n in (3, 0, 6, 1, 5, 2, 4)]
    argv = ["git", "binoc", "changelog", "--write"]
    writers = [subprocess.Popen([*argv, commits], cwd=repo.path) for commits in ranges]
    assert [writer.wait() for writer in writers] == [0] * 7
    together = (repo.path / "CHANGELOG.md").read_text("utf-8")
    assert re.findall(r"## Step (\d)", together) == list("6543210")
    (repo.path / "CHANGELOG.md").unlink()
    repo.binoc("changelog", "--write", "v2..HEAD")
    assert (repo.path / "CHANGELOG.md").read_text("utf-8") == together


def test_a_release_that_has_a_section_or_two_tags_gets_no_second_heading(repo):
    theirs = "# Changelog\n\n## Version 3\n\nAn oak.\n\n## 2 (2020-01-02)\n\nA taller cedar.\n"
    repo.git("tag", "-a", "-m", "The same", "2", GIT_COMMITTER_DATE="2099-01-01T00:00:00Z")
    repo.commit({"data/t.csv": GROWN, "CHANGELOG.md": theirs})
    repo.binoc("release", "v3")
    repo.binoc("changelog", "--releases", "--write")
    text = (repo.path / "CHANGELOG.md").read_text("utf-8")
    assert re.findall(r"(?m)^## (\S+)", text) == ["Version", "2", "[v1]"]
    assert re.findall(r"(\S+)\n\n<!-- binoc-vcs:begin (\S+)", text)[:2] == [
        ("oak.", "v3"),
        ("cedar.", "v2"),
    ]
