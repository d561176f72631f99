source "${0%/*}/backup_fixture.sh"
backup one || disproved
grep -qx name=one out/one/manifest || disproved
