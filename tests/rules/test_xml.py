"""What counts as a change in XML, and the encodings that it is read in."""

import pytest
from support import compare, node

NAMESPACES = '<r xmlns:a="urn:a" xmlns:b="urn:b">%s</r>'


def compared(old, new):
    return node(compare({"d.xml": old}, {"d.xml": new}), "d.xml")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (NAMESPACES % "<a:x>1</a:x>", NAMESPACES % "<b:x>1</b:x>"),
        (NAMESPACES % '<v a:x="1"/>', NAMESPACES % '<v b:x="1"/>'),
        (NAMESPACES % '<v x="1"/>', NAMESPACES % '<v b:x="1"/>'),
        ('<r xmlns:a="urn:a" type="a:t"/>', '<r xmlns:a="urn:b" type="a:t"/>'),
        ("<p>an <i>ash</i></p>", "<p>an<i>ash</i></p>"),
        ("<p>an<i> ash</i></p>", "<p>an<i>ash</i></p>"),
        ("<p><b>an</b> <i>ash</i></p>", "<p><b>an</b><i>ash</i></p>"),
        ('<v xml:space="preserve"> 1</v>', '<v xml:space="preserve">1 </v>'),
        ('<r xml:space="preserve"><v> 1</v></r>', '<r xml:space="preserve"><v>1</v></r>'),
        ("<?units metres?><r/>", "<?units feet?><r/>"),
        ("<v>1\xa0</v>", "<v>1</v>"),
    ],
)
def test_a_change_of_meaning_is_a_change(old, new):
    found = compared(old, new)
    assert "binoc.document-value-change" in found.tags
    [example] = found.detail_blocks[0].examples
    assert example.before != example.after


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('<r xmlns:a="urn:a"><a:v a:x="1"/></r>', '<r xmlns:b="urn:a"><b:v b:x="1"/></r>'),
        ("<r><a>1</a><b>2</b></r>", "<r>\n  <a> 1 </a>\n  <b>2</b>\n</r>"),
        ("<r><a>1</a><b>2</b></r>", "<r> <a>1</a> <b>2</b> </r>"),
        ("<p>an <i>ash</i> tree</p>", "<p>\n  an\n  <i>ash</i>\n  tree\n</p>"),
        (
            '<r xml:space="preserve"><v xml:space="default">1</v></r>',
            '<r xml:space="preserve"><v xml:space="default"> 1 </v></r>',
        ),
    ],
)
def test_layout_and_prefixes_are_format_only(old, new):
    assert "binoc.format-only" in compared(old, new).tags


@pytest.mark.parametrize(
    ("declared", "codec", "word"),
    [
        ("Shift_JIS", "shift_jis", "東京"),
        ("Shift_JIS", "cp932", "①"),
        ("Windows-31J", "cp932", "髙"),
        ("EUC-KR", "euc_kr", "서울"),
        ("GB2312", "gb18030", "北京"),
        ("Big5", "big5", "臺北"),
        ("windows-1251", "cp1251", "Київ"),
        ("UTF-8", "utf-8-sig", "é"),
        ("UTF-16", "utf-16", "é"),
        ("UTF-16", "utf-8", "é"),
        ("UTF-16BE", "utf-16-be", "é"),
        ("UTF-32", "utf-32", "é"),
        ("IBM037", "cp037", "é"),
    ],
)
def test_the_declared_encoding_is_read(declared, codec, word):
    new = f'<?xml version="1.0" encoding="{declared}"?><v>{word}</v>'.encode(codec)
    [example] = compared("<v>x</v>", new).detail_blocks[0].examples
    assert example.after == word


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('<?xml version="1.0" encoding="x-runic"?><r/>', "unsupported"),
        ('<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]><r>&e;</r>', "unsupported"),
        ('<!DOCTYPE r SYSTEM "r.dtd"><r>&eacute;</r>', "unsupported"),
        (f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]><r>&e9;</r>', "too large"),
        ("<r>" * 200 + "</r>" * 200, "too large"),
        ("<r>&eacute;</r>", "damaged"),
        (b"<r>\xe9</r>", "damaged"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_is_not_read_has_its_reason(content, reason):
    assert compared("<r/>", content).details["unread"] == {"to": reason}
