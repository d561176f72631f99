source "${0%/*}/backup_fixture.sh"
backup one
grep -qxF "digest=$(sum <out/one/data.tar)" out/one/manifest || disproved
