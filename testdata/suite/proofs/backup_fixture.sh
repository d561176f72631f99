# Makes two folders, one and two, in the scratch folder, and moves there.
set -eu
project=$PWD
cd "$1"
mkdir one two
echo first >one/file
echo second >two/file
backup() { bash "$project/backup.sh" out "$@"; }
disproved() { echo disproved >&2; exit 1; }
