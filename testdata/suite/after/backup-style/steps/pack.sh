step_pack() {
  files=$(find "$origin" -type f | wc -l)
  tar -cf "$work/data.tar" -C "$origin" .
  note "packed $(plural "$files" file)"
}
