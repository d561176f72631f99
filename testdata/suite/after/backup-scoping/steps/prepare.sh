step_prepare() {
  mkdir -p "$work"
  rm -f "$work/data.tar" "$work/manifest"
}
