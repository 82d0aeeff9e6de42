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
