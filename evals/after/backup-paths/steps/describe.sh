step_describe() {
  cd "$work"
  digest=$("$CHECKSUM" <data.tar)
  for field in "${FIELDS[@]}"; do
    echo "$field=${!field-}"
  done >manifest
}
