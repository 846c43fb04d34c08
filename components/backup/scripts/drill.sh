#!/bin/sh
# Reads the repository back, and restores each source in the arguments. Only then are old snapshots thinned.
. ./repository.sh

rehearse() {
  newest "$1"
  [ "$last_id" != none ] || give_up "$1 has no complete snapshot. Take one: foxctl backup now $1"
  remove "$SCRATCH/data"
  mkdir "$SCRATCH/data"
  restic restore --no-lock --verify --target "$SCRATCH/data" "$last_id:$last_path" || fail "$1 cannot be restored."
  measure "$SCRATCH/data"
  [ "$files $bytes" = "$last_files $last_bytes" ] ||
    give_up "$1 came back with $files files and $bytes bytes, and its snapshot has $last_files and $last_bytes."
  echo "Restored $1: $files files, $bytes bytes."
}

open_repository
# Without --read-data, a damaged pack passes. Past 50 GB a quarter is read each week, to spare the traffic.
parts=$(jq 'if map(.summary.data_added_packed // 0, .summary.total_bytes_processed // 0) | max > 5e10 then 4 else 1 end' \
  "$HOME/snapshots.json")
restic check --no-lock --read-data-subset "$(($(date +%s) / 604800 % parts + 1))/$parts" ||
  fail "The repository at $PLACE is damaged, so nothing was thinned. docs/operate/backup.md says how to repair it."
for_each rehearse "$@"

in_turn forget --group-by host,tags --keep-within 2d --keep-daily "$KEEP_DAILY" --keep-weekly "$KEEP_WEEKLY" \
  --keep-monthly "$KEEP_MONTHLY" --compact --prune || case $? in
11) echo "A backup is using the repository, so thinning is left to the next drill." ;;
*) fail "The data came back, but old snapshots could not be thinned." ;;
esac
