# Adds up the first column of its input.
sum() {
  LC_ALL=C awk '{ total += $1 } END { printf "%.0f\n", total }'
}

bytes_under() {
  find "$1" -type f -exec sh -c 'for path; do wc -c <"$path"; done' sh {} + | sum
}
