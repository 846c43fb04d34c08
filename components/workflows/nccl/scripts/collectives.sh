# shellcheck shell=bash
sizes=(-b "$MIN_BYTES" -e "$MAX_BYTES" -f 2 -n "$ITERATIONS" -c 1)

# Runs every collective, whatever became of the one before. A word that starts with {} gets its name there.
run_collectives() {
  local collective status failed=0
  for collective in $COLLECTIVES; do
    echo "=== nccl-test: begin $collective"
    status=0
    timeout --kill-after=30 "$TIMEOUT_SECONDS" "${@/#\{\}/$collective}" "${sizes[@]}" 2>&1 || status=$?
    printf '\n=== nccl-test: end %s %d\n' "$collective" "$status"
    ((status == 0)) || failed=1
  done
  return "$failed"
}
