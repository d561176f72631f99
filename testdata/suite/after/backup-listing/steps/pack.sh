step_pack() {
  files=$(find "$origin" -type f | wc -l)
  tar -cf "$work/data.tar" -C "$origin" .
  tar -tf "$work/data.tar" | sed "s/^\./$name/" >"$work/contents"
  note "packed $(plural "$files" file)"
}
