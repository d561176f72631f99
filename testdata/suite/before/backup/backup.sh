#!/usr/bin/env bash
# Usage: backup.sh DESTINATION FOLDER...
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
for part in "$root"/backup.conf "$root"/lib/*.sh "$root"/steps/*.sh; do source "$part"; done

mkdir -p "$1"
destination=$(cd "$1" && pwd)
shift
for folder; do
  run_steps "$folder"
done
