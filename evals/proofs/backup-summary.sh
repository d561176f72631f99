source "${0%/*}/backup_fixture.sh"
tar() { : >"$2"; return 2; }
export -f tar
if backup one; then disproved; fi
