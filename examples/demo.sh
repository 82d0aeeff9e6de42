#!/bin/sh
# Builds a small data repository in a temporary folder and shows the main commands on it.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export GIT_CONFIG_GLOBAL=/dev/null GIT_PAGER=cat
show() { printf '\n$ %s\n' "$*"; "$@"; }

git init -q -b main
git config user.name demo
git config user.email demo@example.org
cat >trees.csv <<CSV
id,species,height,planted
101,Ash,21,1998
102,Birch,14,2006
103,Cedar,33,1971
104,Elm,27,1984
105,Fir,40,1962
CSV
git add . && git commit -qm "Add the survey" && git tag v1
cat >trees.csv <<CSV
id;species;height_m;planted
105;Fir;40,0;1962
103;Cedar;35,5;1971
106;Oak;30,0;1955
101;Ash;21,0;1998
102;Birch;14,0;2006
CSV
git commit -qam "Survey again" && git tag v2
show git binoc-diff v1 v2
show git binoc log trees.csv --row 103
show git binoc blame trees.csv --column height_m

show git binoc install --hooks
echo '107;Yew;9,0;2015' >>trees.csv
show git commit -qam "Add the yew"
show git binoc record --all
show git binoc release v3
