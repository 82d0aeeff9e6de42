"""How the items of lists inside documents are matched."""

import json

from support import compare, summaries

FLAGS = {"open": True, "final": False, "notes": None, "kind": "Leak"}


def told(before, after):
    old, new = ({"d.json": json.dumps({"a": side, "b": [{}]})} for side in (before, after))
    return summaries(compare(old, new))["d.json"]


def incident(number):
    return {"Ref": f"x{number * 7919:x}", "where": f"{number * 31} Kiln Road", **FLAGS}


def test_a_record_is_not_edited_into_another_that_only_shares_its_flags():
    before, after = ([incident(first), incident(2), incident(3)] for first in (1, 900))
    assert told(before, after) == "1 value added; 1 value removed"


def test_a_lone_record_is_another_if_its_id_says_so():
    before, after = ([{"id": n, "street": street}] for n, street in ((1, "Mill"), (2, "Kiln")))
    assert told(before, after) == "1 value added; 1 value removed"
    assert (
        told([{"town": "Ash", "at": "Mill"}], [{"town": "Elm", "at": "Kiln"}]) == "2 values changed"
    )


def test_records_without_ids_are_known_by_what_they_hold():
    before = [{"kind": "row", "cells": [f"{n}{c}" for c in "abcd"]} for n in range(4)]
    after = json.loads(json.dumps(before).replace("2c", "zz").replace("3a", "yy"))
    assert told(before, after) == "2 values changed"
