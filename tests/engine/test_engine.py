"""The engine on a toy pack, without the standard one."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from support import node, summaries

from binoc_vcs import BinocError, sdk
from binoc_vcs.engine import registry
from binoc_vcs.engine.compare import compare
from binoc_vcs.engine.extract import extract
from binoc_vcs.engine.run import Run
from binoc_vcs.sdk.items import Folder


def rule(name, descriptor=(), **methods):
    return SimpleNamespace(
        descriptor=sdk.Descriptor(name=f"toy.{name}", **dict(descriptor)), **methods
    )


def by_path(view):
    old = {n.path: n for n in view.unpaired("from")}
    for new in view.unpaired("to"):
        if new.path in old:
            same = new.item.id is not None and new.item.id == old[new.path].item.id
            yield sdk.Link(old[new.path], new, "toy.path", same, same)


def letters(pair, context):
    if pair.members is not None:
        return None
    edits = tuple(sdk.Edit("toy.letter", f"has {chr(c)}") for c in pair.node.item.read())
    return sdk.Explanation("word", edits)


PAIR = rule("pair", {"emits": ("toy.path",)}, pair=by_path)
WRITE = rule("write", {"aspects": ("who",)}, write=letters, extract=lambda *_: [b"writer"])
OLD, NEW = (Folder("", [sdk.Blob("w", text)]) for text in (b"a", b"xy"))


def toy(**families):
    return Run(sdk.Pack(name="toy", version="1", **{"pair": [PAIR], "write": [WRITE]} | families))


def test_a_toy_pack_explains_a_change():
    found = node(compare(toy(), OLD, NEW), "w")
    assert (found.summary, found.item_type, found.comparator) == (
        "Has x; has y",
        "word",
        "toy.write",
    )
    assert found.sources[0].evidence == "toy.path"


def test_nothing_beneath_a_settled_link_is_read():
    class Sealed(sdk.Item):
        kind, id = "folder", "toy:1"

        def children(self):
            pytest.fail("a settled folder was listed")

    assert not compare(toy(), Folder("", [Sealed("d")]), Folder("", [Sealed("d")])).changed


def test_undeclared_evidence_fails_the_run():
    with pytest.raises(BinocError, match=r"toy\.path"):
        compare(toy(pair=[rule("pair", {"emits": ("toy.other",)}, pair=by_path)]), OLD, NEW)


def test_a_compaction_is_kept_only_if_it_is_shorter_and_then_owns_extract():
    same = rule("same", compact=lambda edits: [sdk.Edit("toy.no", "no")] * len(edits))
    one = [sdk.Edit("toy.word", "a word")]
    short = rule(
        "short", {"aspects": ("who",)}, compact=lambda _: one, extract=lambda *_: [b"short"]
    )
    run = toy(compact=[same, short])
    found = node(compare(run, OLD, NEW), "w")
    assert (found.summary, found.transformed_by) == ("A word", ("toy.short",))
    assert list(extract(run, OLD, NEW, found, "who")) == [b"short"]
    with pytest.raises(BinocError, match=r"toy\.short, which is not installed"):
        list(extract(toy(), OLD, NEW, found, "who"))


def test_a_claim_that_covers_nothing_is_dropped():
    idle = rule("idle", claim=lambda explanations: [(sdk.Claim("toy.claim"), {"w": []})])
    assert compare(toy(compact=[idle]), OLD, NEW).claims == ()


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: "no explanation"])
def test_a_rule_that_fails_is_named_and_spoils_only_its_node(fault):
    broken = rule("broken", write=lambda pair, context: fault() if pair.path == "w" else None)
    new = Folder("", [sdk.Blob("v", b"z"), sdk.Blob("w", b"q")])
    changeset = compare(toy(write=[broken, WRITE]), OLD, new)
    [error] = changeset.diagnostics
    assert (error.location, "toy.broken" in error.message) == ("w", True)
    assert summaries(changeset) == {"v": "Has z", "w": "Has q"}


def test_opened_files_and_odd_names_have_their_own_path_syntax():
    names = [">a", "\\b", "c/d", "caf\udce9"]
    opener = rule(
        "open", {"suffixes": (".box",)}, expand=lambda *_: [sdk.Blob(n, b"x") for n in names]
    )
    changeset = compare(toy(expand=[opener]), Folder(""), Folder("", [sdk.Blob("x.box", b"")]))
    inner = [child.path for child in node(changeset, "x.box").children]
    assert inner == [r"x.box/>\>a", r"x.box/>\\b", r"x.box/>c\x2fd", r"x.box/>caf\xe9"]


def test_the_config_orders_and_disables_rules():
    other = rule("other", write=letters)
    packs = [sdk.Pack(name="toy", version="1", write=[WRITE, other])]
    assert registry.arrange(packs, {"write": ["toy.other"]}).write == (other, WRITE)
    assert registry.arrange(packs, {}, ["toy.write"]).write == (other,)
    with pytest.raises(BinocError, match=r"Did you mean 'toy\.other'"):
        registry.arrange(packs, {"write": ["toy.othr"]})


def test_lints():
    pack = sdk.Pack(name="t", version="1", pair=[rule("a"), rule("b", {"emits": ("x", "x")})])
    assert sdk.lint(pack) == [
        "toy.a: a pair rule must declare its evidence",
        "toy.b: evidence is empty or declared twice",
    ]


def halves(view):
    """Gathers the files of each side into one set."""
    if not view.turn:
        sets = []
        for side in ("from", "to"):
            files = view.contents(view.root(side))
            whole = sdk.Blob("*", b"".join(file.item.read() for file in files))
            sets.append(sdk.Node(whole, side, "*", like=files[0]))
            view.gather(sets[-1], files)
        yield sdk.Link(*sets, "toy.halves")


HALVES = rule("halves", {"emits": ("toy.halves",), "waits": True}, pair=halves)
IN_TWO = Folder("", [sdk.Blob("v", b"x"), sdk.Blob("w", b"y")])


def test_a_set_of_files_has_one_node_and_its_writer_explains_the_files():
    def write(pair, context):
        own = [sdk.Explanation("half", (sdk.Edit("toy.half", "a half"),)), None]
        return pair.files and replace(letters(pair, context), files=tuple(own))

    writer = rule("set", {"aspects": ("who",)}, write=write, extract=lambda p, *_: [p.path])
    run = toy(pair=[PAIR, HALVES], write=[writer, WRITE])
    changeset = compare(run, OLD, IN_TWO)
    assert summaries(changeset) == {"*": "Has x; has y", "v": "A half", "w": "Has y"}
    assert [n.details.get("set") for n in changeset.root.children] == [None, "*", "*"]
    assert list(extract(run, OLD, IN_TWO, node(changeset, "*"), "who")) == ["*"]


def test_the_files_of_a_set_that_fails_are_explained_alone_and_the_error_is_kept():
    broken = rule("broken", write=lambda pair, context: pair.files and 1 / 0)
    changeset = compare(toy(pair=[PAIR, HALVES], write=[broken, WRITE]), OLD, IN_TWO)
    assert summaries(changeset) == {"v": "Has x", "w": "Has y"}
    assert not any(n.in_set for n in changeset.root.walk())
    assert "toy.broken failed" in changeset.diagnostics[0].message


def test_a_review_restates_a_pair_and_is_named_on_it():
    def review(explained, view):
        return [(p, replace(e, edits=e.edits[:1])) for p, e in explained if p.path == "w"]

    found = node(compare(toy(compact=[rule("review", review=review)]), OLD, NEW), "w")
    assert (found.summary, found.transformed_by) == ("Has x", ("toy.review",))
