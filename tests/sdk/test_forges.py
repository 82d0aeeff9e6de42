import html
import re

from support import EDITED

LURES = (
    "_@ann",
    "see.@bob",
    "fixes #12",
    "a/b#3",
    "GH-4",
    "!5",
    "https://x.example",
    "www.x.example",
)
LIVE = re.compile(r"@\w|[#!]\d|GH-\d|://|www\.")


def test_data_in_comments_and_messages_is_inert_and_reads_the_same(repo):
    repo.binoc("install", "--commit-message")
    repo.commit({f"data/{n}.csv": EDITED for n in range(len(LURES))}, "v3")
    repo.commit(
        {f"data/{n}.csv": EDITED.replace("height", f"{n} {lure}") for n, lure in enumerate(LURES)}
    )
    message = repo.git("log", "-1", "--format=%b")
    comment = html.unescape(repo.binoc("diff", "v3", "HEAD", "--max-chars", "9000"))
    entry = repo.binoc("release", "v4")
    assert LIVE.search(entry)  # a file notifies nobody, and keeps the exact values
    for text in (message, comment):
        assert not LIVE.search(text)
        assert all(lure in text.replace("\u200b", "") for lure in LURES)
    tag = repo.git("tag", "--list", "--format=%(body)", "v4")  # which quotes one change
    assert (LIVE.search(tag), LURES[0] in tag.replace("\u200b", "")) == (None, True)
