#!/usr/bin/env bash
# Fetches what launcher.mjs runs: the binary at BINARY_URL if there is one, or else Deno. Each is checked by its hash.
set -euo pipefail
# In the Action's own folder, where the change under review cannot configure npm.
cd "$(dirname "$0")"
rm -rf node_modules

if [ -z "${BINARY_URL:-}${BINARY_SHA256:-}" ]; then
  exec npm ci --include=optional --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
fi

if [[ -z "${BINARY_URL:-}" || ! "${BINARY_SHA256:-}" =~ ^[0-9a-fA-F]{64}$ ]]; then
  echo "::error::Set both binary-url and binary-sha256, which is 64 hex digits, or set neither."
  exit 2
fi
mkdir node_modules
curl -fsSL --retry 3 -o node_modules/download --url "$BINARY_URL"
if ! shasum -a 256 -c --status <<< "$BINARY_SHA256  node_modules/download"; then
  echo "::error::The file at binary-url does not have the hash in binary-sha256."
  exit 2
fi
chmod +x node_modules/download
mv node_modules/download node_modules/deputy
