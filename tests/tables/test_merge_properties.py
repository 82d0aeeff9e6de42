"""Random merges against an oracle that knows which row is which."""

import re
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from merge_oracle import Story
from merge_support import BY_ID, LINE_MERGE, merge, request

from binoc_vcs.rules.merge import files, json_lines
from binoc_vcs.rules.parse import blocks, delimited


def stories(count, **choices):
    """Runs a test on stories, each with the options under which it is merged."""

    def told(seed, jsonl, declared):
        story = Story(Random(seed), jsonl=jsonl, **choices)
        config = BY_ID if declared and story.keyed else "{}"
        return story, {"path": "t.jsonl" if jsonl else "t.csv", "config": config}

    strategy = st.builds(told, st.integers(0, 2**32), st.sampled_from([0, 0, 1]), st.booleans())
    quick = settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: quick(given(case=strategy)(test))


@stories(100)
def test_a_merge_is_clean_with_every_change_or_a_true_conflict_either_way(case):
    (story, options), expected = case, case[0].expected()
    base, ours, theirs = story.versions()
    merged, swapped = merge(base, ours, theirs, **options), merge(base, theirs, ours, **options)
    assert LINE_MERGE not in merged.messages[0]
    assert merged.clean == swapped.clean
    if merged.clean:
        assert story.read(merged.data) == story.read(swapped.data) == expected
        return
    rows = (sorted(re.split("[,:]", line)[0] for line in m.messages) for m in (merged, swapped))
    assert next(rows) == next(rows)
    # The oracle knows nothing of order, and needs no caution about what a new row once was.
    assert expected is None or re.search("different orders|seems to have", merged.messages[0])


@stories(40, keyed=False)
def test_without_a_key_no_change_is_lost(case):
    story, options = case
    merged = merge(*story.versions(), **options)
    assert not merged.clean or story.read(merged.data) == story.expected()


@stories(25)
def test_merging_with_an_unchanged_side_gives_the_other_byte_for_byte(case):
    """The driver would not even read such files, so this goes beneath it."""
    (base, changed, _), options = case[0].versions(), case[1]
    assert files.merge(request(base, changed, base, **options)).data == changed
    assert files.merge(request(base, base, changed, **options)).data == changed


@stories(12)
def test_large_files_merge_as_small_ones_do(case):
    story, options = case
    small = merge(*story.versions(), **options)
    with pytest.MonkeyPatch.context() as patch:
        for reader in (delimited, json_lines):
            patch.setattr(reader, "IN_MEMORY", 0)
        patch.setattr(blocks, "BLOCK", 200)
        assert merge(*story.versions(), **options) == small
