source "${0%/*}/backup_fixture.sh"
backup one two
grep -qx name=two out/two/manifest || disproved
