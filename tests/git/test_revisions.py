def test_a_date_before_the_reflog_gets_a_warning(repo):
    clone = repo.clone("fresh")
    said = clone.run("git", "binoc", "diff", "HEAD@{2020-01-01}", "HEAD@{2021-01-01}").stderr
    assert (said.count("only goes back to"), "--since" in said) == (2, True)
    assert repo.run("git", "binoc", "diff", "HEAD@{1}", "HEAD@{now}").stderr == ""
