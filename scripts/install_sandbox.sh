#!/usr/bin/env bash
# Gives a Debian or Ubuntu CI machine what the sandbox needs, and any further packages named as arguments.
set -euo pipefail
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi; }

missing=()
for package in bubblewrap socat "$@"; do
  program=${package/bubblewrap/bwrap}
  command -v "${program/iproute2/ip}" >/dev/null || missing+=("$package")
done
if [ ${#missing[@]} != 0 ]; then
  command -v apt-get >/dev/null || { echo "Install ${missing[*]}: this machine has no apt-get." >&2; exit 2; }
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}"
fi

# Ubuntu 24.04 keeps ordinary users from the user namespaces that bwrap needs.
restriction=kernel.apparmor_restrict_unprivileged_userns
if [ "$(sysctl -n "$restriction" 2>/dev/null)" = 1 ]; then as_root sysctl -w "$restriction=0"; fi
