#!/usr/bin/env bash
# Runs the sandbox's tests as root and as an ordinary user, whose sandboxes differ, and fails if any was skipped.
# The argument is the path of Deno's binary. Anyone but root needs sudo.
set -euo pipefail
cd "$(dirname "$0")/.."
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi; }

# Each user gets a copy, since the checkout, the programs and Deno's cache may be in a home that others cannot enter.
copy="$(mktemp -d /tmp/deputy-sandbox-tests.XXXXXX)"
trap 'as_root rm -rf "$copy"' EXIT
mkdir "$copy/bin" "$copy/source" "$copy/home"
cp "$1" "$copy/bin/deno"
cp "$(node -p process.execPath)" "$copy/bin/node"
cp -r cli.ts mod.ts deno.json deno.lock docs lib scripts "$copy/source"
cd "$copy/source"
mapfile -t tests < <(find lib scripts -path '*sandbox*' -name '*_test.ts')
DENO_DIR="$copy/cache" "$copy/bin/deno" cache --quiet cli.ts "${tests[@]}"
# Deno files its cache under the registry's name.
registry="${NPM_CONFIG_REGISTRY:-$(npm config get registry)}"

for user in root nobody; do
  echo "The sandbox's tests, as $user"
  as_root chown -R "$user" "$copy"
  as_root chmod 755 "$copy"
  report="$(as_root setpriv --reuid "$user" --regid "$(id -g "$user")" --clear-groups \
    env -i NO_COLOR=1 PATH="$copy/bin:/usr/local/bin:/usr/bin:/bin" HOME="$copy/home" DENO_DIR="$copy/cache" \
    NPM_CONFIG_REGISTRY="$registry" deno test -A --no-check --parallel "${tests[@]}" 2>&1)" || { echo "$report"; exit 1; }
  grep -E '^ok \| [1-9][0-9]* passed' <<<"$report"
  if grep -E '\.\.\. ignored' <<<"$report"; then echo "These were skipped as $user." >&2; exit 1; fi
done
