die() {
  echo "backup: $*" >&2
  exit 1
}

note() {
  printf '%s %s\n' "$(date +%T)" "$*" >&2
}

plural() {
  local count=$1 word=$2
  ((count == 1)) || word+=s
  echo "$count $word"
}
