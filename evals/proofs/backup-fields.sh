source "${0%/*}/backup_fixture.sh"
backup one
grep -qxF "digest=$(sum <out/one/data.tar)" out/one/manifest || disproved
mkdir '$(touch ran)'
if backup '$(touch ran)' || [ -e ran ]; then disproved; fi
