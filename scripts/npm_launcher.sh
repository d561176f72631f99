#!/bin/sh
# The `deputy` of the npm package. It becomes the package's own Deno, so signals and the exit code need no passing on.
# compile.ts copies it beside the bundle, and fills in the flags for V8.

# Prints the folder that this file is in. Installers link to this file, and older macOS has no `readlink -f`.
# `command -p` passes over the PATH, which `npx` starts with the project's programs.
find_bundle() {
  file=$0
  while cd -P -- "${file%"${file##*/}"}." && file=${file##*/} && [ -L "$file" ]; do
    file=$(command -p readlink -- "$file") || return
  done
  [ -f "$file" ] && pwd -P
}

# Prints the nearest Deno at or above that folder, as Node would resolve it. Only this machine's build is installed.
find_deno() {
  folder=$1
  while :; do
    for deno in "$folder"/node_modules/@deno/linux-*/deno "$folder"/node_modules/@deno/darwin-*/deno; do
      [ -x "$deno" ] && printf '%s\n' "$deno" && return
    done
    [ -n "$folder" ] || return
    folder=${folder%/*}
  done
}

# The functions run in subshells, and these names have a prefix, so that no variable of the caller's is changed.
if ! deputy_bundle=$(CDPATH='' find_bundle) || ! deputy_deno=$(find_deno "$deputy_bundle"); then
  echo "deputy: the package's Deno is missing. Install deputy with its optional dependencies, on macOS or on Linux with glibc." >&2
  exit 2
fi

# Filling V8's code cache makes a start a third slower, and a new runner may never read it. So it is filled only once
# an earlier start has made Deno's cache folder.
deputy_cache=--no-code-cache
deputy_folder=${DENO_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/deno}
if [ -d "$deputy_folder" ] || [ -d "$HOME/Library/Caches/deno" ]; then deputy_cache=; fi
# CI jobs often keep their caches in the checkout, where a change could commit compiled code.
case $deputy_folder in /*) ;; *) deputy_folder=$PWD/$deputy_folder ;; esac
while deputy_folder=${deputy_folder%/*} && [ -n "$deputy_folder" ]; do
  if [ -e "$deputy_folder/.git" ]; then deputy_cache=--no-code-cache; fi
done

# Without the second, Deno puts itself on the PATH as `node` where there is none, and hooks would run on it.
export DENO_NO_UPDATE_CHECK=1 DENO_DISABLE_NODE_SHIM=1

# The project under review may have a deno.json, a package.json or a lock file, and they are not deputy's. With
# `--node-modules-dir=manual` Deno takes the bundle for an npm package, and does not parse every chunk before it starts.
exec "$deputy_deno" run --quiet --allow-all --no-config --no-lock --node-modules-dir=manual $deputy_cache \
  @V8_FLAGS@ "$deputy_bundle/deputy.js" "$@"
