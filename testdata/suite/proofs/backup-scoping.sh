source "${0%/*}/backup_fixture.sh"
backup one
grep -q '^files= *1$' out/one/manifest || disproved
