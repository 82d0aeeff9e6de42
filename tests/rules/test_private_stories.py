"""Under `history.values: never`, no story quotes a value or names a row."""

import re

from stories_support import NAMES, WRITERS, edited, zoo

import binoc_vcs

ZOO = zoo()
PRICED = edited(ZOO, lambda r: {"fees": {r["name"]: 1.5}, "diet": ["hay"]})
BY_TAG = {r["tag"]: r for r in ZOO}
CHANGES = {
    "swap.csv": (ZOO, edited(ZOO, lambda r: {"kg": r["cm"], "cm": r["kg"]}, slice(3))),
    "wiped.csv": (ZOO, edited(ZOO, lambda r: {"kg": "", "cm": "", "born": ""}, slice(1))),
    "category.csv": (ZOO, edited(ZOO, lambda r: {"zone": "west"}, slice(7))),
    "twins.csv": (ZOO, ZOO + ZOO[:2]),
    "items.jsonl": (PRICED, edited(PRICED, lambda r: {"diet": ["hay", "figs"]}, slice(2))),
    "keys.json": (PRICED, edited(PRICED, lambda r: {"fees": {f"{r['name']}s": 1.5}})),
    "named.json": (BY_TAG | {"v": 1}, BY_TAG | {"v": 2, "Z107": ZOO[1] | {"zone": "west"}}),
    "renamed.yaml": ({"Dingo": ["hay"], "v": 1}, {"Badger": ["hay"], "v": 1}),
}


def test_no_value_is_stored(empty):
    for side in (0, 1):
        files = {n: WRITERS[n.partition(".")[2]](both[side]) for n, both in CHANGES.items()}
        empty.commit(
            files | {".binoc.yaml": "history: {values: never}\ndataset: {include: ['[a-z]*']}"}
        )
    [stored] = binoc_vcs.changelog("HEAD~1..", repo=empty.path)
    assert {node.path for node in stored.root.children} == CHANGES.keys()
    secrets = "|".join([*NAMES, r"Z\d{3}", "north", "south", "west", "hay", "figs"])
    assert not re.findall(secrets, binoc_vcs.render(stored, "json"))
