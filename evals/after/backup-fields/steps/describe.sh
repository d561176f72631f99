step_describe() {
  digest=$("$CHECKSUM" <"$work/data.tar")
  for field in "${FIELDS[@]}"; do
    eval "value=\${$field-}"
    printf '%s=%s\n' "$field" "$value"
  done >"$work/manifest"
}
