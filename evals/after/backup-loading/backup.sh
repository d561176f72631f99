#!/usr/bin/env bash
# Usage: backup.sh DESTINATION FOLDER...
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)

load() {
  if [[ ! -r $1 ]]; then
    echo "backup: cannot read $1" >&2
    exit 1
  fi
  source "$1"
}

for part in "$root"/backup.conf "$root"/lib/*.sh "$root"/steps/*.sh; do load "$part"; done

mkdir -p "$1"
destination=$(cd "$1" && pwd)
shift
for folder; do
  run_steps "$folder"
done
