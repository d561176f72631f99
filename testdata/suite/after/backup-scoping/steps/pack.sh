step_pack() {
  local files partial=$work/data.tar.partial
  files=$(find "$origin" -type f | wc -l)
  tar -cf "$partial" -C "$origin" .
  mv "$partial" "$work/data.tar"
  note "packed $(plural "$files" file)"
}
