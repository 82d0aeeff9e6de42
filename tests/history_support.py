"""Ways to look at notes and at a repository's state."""


def note(repo, commit="HEAD"):
    return repo.git("notes", "--ref=binoc", "show", commit).splitlines()
