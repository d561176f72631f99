source "${0%/*}/backup_fixture.sh"
backup one
grep -qx one/file out/one/contents || disproved
mkdir 'a&b'
if backup 'a&b' || [ -e 'out/a&b' ]; then disproved; fi
