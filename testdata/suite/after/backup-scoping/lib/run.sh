run_steps() (
  origin=$(cd "$1" && pwd)
  name=${origin##*/}
  [[ $name =~ ^[A-Za-z0-9][A-Za-z0-9_-]*$ ]] || die "unusable name: $name"
  work=$destination/$name
  for step in "${STEPS[@]}"; do "step_$step"; done
)
