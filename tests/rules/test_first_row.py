"""Whether the first row is a header, data, or in doubt."""

import pytest
from support import compare, counts

from binoc_vcs import sdk
from binoc_vcs.rules.parse import delimited, first_row
from binoc_vcs.sdk.data.semantics import Parse

PEOPLE = "Ada,Leeds Bo,York Cy,Bath Di,Ely Ed,Hull"
CODES = "BR1,B211 CI2,C212 DU3,D213 EM4,E214"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("tree,height ash,21", "header"),
        ("place,2021,2022 Ayr,5,6 Bude,7,8", "doubtful"),
        ("id,2021,2022 1,5,6 2,7,8", "header"),
        (f"name,town {PEOPLE}", "header"),
        (f"Name,Town {PEOPLE}", "doubtful"),
        (f"Flo,Ripon {PEOPLE}", "doubtful"),
        ("Name,Mail Ada,a@x.org Bo,b@x.org Cy,c@x.org Di,d@x.org", "header"),
        ("Flo,f@x.org Ada,a@x.org Bo,b@x.org Cy,c@x.org Di,d@x.org", "data"),
        (f"Code,Model {CODES}", "header"),
        (f"AL0,A210 {CODES}", "data"),
        ("Kite,ND2,N262 Wren,CRV,S210 Rook,310,AT43 Tern,AT4,A30B Lark,AB3,CONC", "data"),
        ("Atlantis,AT, Albania,AL,x Brazil,BR,y Canada,CA,z Denmark,DK,w", "data"),
        ("Q1,Q2 A1,B2 A3,B1 C2,B2 A4,C1", "doubtful"),
        ("ISO,Name ALB,Albania BRA,Brazil CAN,Canada DNK,Denmark", "doubtful"),
        ("Aruba,AW,ABW Albania,AL,ALB Brazil,BR,BRA Canada,CA,CAN Denmark,DK,DNK", "data"),
        ("Ada,unknown,5 Bo,31,6 Cy,44,7", "doubtful"),
        ("Ada,\\N,5 Bo,31,6 Cy,44,7", "data"),
        ("name,town", "doubtful"),
    ],
)
def test_the_first_row_is_judged_by_the_rows_below(text, verdict):
    first, *body = (line.split(",") for line in text.split())
    assert first_row.judge(first, body) == verdict


@pytest.mark.parametrize(("header", "in_doubt"), [(None, True), (True, False), (False, False)])
def test_the_table_records_the_doubt_unless_the_config_settles_it(header, in_doubt):
    file = sdk.Blob("t.csv", PEOPLE.replace(" ", "\n").encode())
    assert delimited.read(file, Parse(header=header)).header_in_doubt == in_doubt


def test_a_grid_without_a_header_may_have_a_blank_in_its_first_row():
    old = "1,Wren,,Y\n2,Rook,RK,Y\n3,Tern,TN,Y\n4,Kite,KT,Y\n"
    found = counts(compare({"t.dat": old}, {"t.dat": old.replace("TN,Y", "TN,N")}), "t.dat")
    assert (found["rows_before"], found["cells_changed"]) == (4, 1)
