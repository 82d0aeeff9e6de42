import subprocess

from history_support import note


def test_diverged_clones_sync_without_loss(repo):
    hub = repo.clone("hub", "--bare")
    one, two = hub.clone("one"), hub.clone("two")
    two.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*")
    one.binoc("record", "v2")
    two.binoc("record", "v1")
    two.git("notes", "--ref=binoc", "add", "-m", "by hand", "v2")
    for clone in (one, two, one):
        clone.binoc("sync")
    for clone in (one, two, hub):
        assert (len(note(clone, "v1")), len(note(clone, "v2"))) == (1, 2)
        assert "refs/binoc" not in clone.git("show-ref")
    assert "no remote" in repo.error("sync")


def test_eight_clones_sync_at_once(repo):
    hub = repo.clone("hub", "--bare")
    clones = [hub.clone(f"clone{n}") for n in range(8)]
    for n, clone in enumerate(clones):
        clone.git("notes", "--ref=binoc", "add", "-m", f"from {n}", "v2")
    running = [subprocess.Popen(["git", "binoc", "sync"], cwd=clone.path) for clone in clones]
    assert [process.wait() for process in running] == [0] * 8
    assert sorted(note(hub, "v2")) == [f"from {n}" for n in range(8)]


def test_a_locked_remote_is_waited_for_and_a_refusal_is_not(repo):
    hub = repo.clone("hub", "--bare")
    clone = hub.clone("clone")
    clone.git("notes", "--ref=binoc", "add", "-m", "ours", "v2")
    hook, tries = hub.path / "hooks/pre-receive", hub.path / "tries"
    hub.write({"hooks/pre-receive": "#!/bin/sh\necho >>tries; echo Read only; exit 1\n"})
    hook.chmod(0o755)
    assert "Read only" in clone.error("sync")
    assert tries.read_text() == "\n"
    unlock = "#!/bin/sh\necho >>tries; [ $(wc -l <tries) -lt 3 ] || rm refs/notes/binoc.lock\n"
    hub.write({"hooks/pre-receive": unlock, "refs/notes/binoc.lock": ""})
    clone.binoc("sync")
    assert note(hub, "v2") == ["ours"]
