step_describe() {
  digest=$("$CHECKSUM" <"$work/data.tar")
  for field in "${FIELDS[@]}"; do
    echo "$field=${!field-}"
  done >"$work/manifest"
}
