#!/bin/sh
# Restores the source in the argument: bucket/NAME, or the claim/NAME that is mounted at DATA.
. ./repository.sh
. ./restore-files.sh

# A new disk's top folder is root's, and restic restores only what is in it.
restore_top_folder() {
  top=$(restic ls --no-lock --json "${SNAPSHOT%%:*}" "${SNAPSHOT#*:}" | jq -r --arg top "${SNAPSHOT#*:}" \
    'select(.path == $top) | "\(.uid):\(.gid) \(.mode)"')
  mode=${top#* }
  chown "${top% *}" "$DATA"
  chmod "$(printf %o $((mode & 511 | (mode >> 22 & 1) << 10 | (mode >> 20 & 1) << 9)))" "$DATA" # Go's setgid and sticky.
}

# Reads every object back, and lists those that differ.
compare_objects() {
  rclone check --download --one-way --quiet --differ "$HOME/differing" --combined "$HOME/compared" \
    "$SCRATCH/data" "store:$1" 2>"$HOME/errors" && return
  if [ ! -s "$HOME/differing" ] || grep -q '^[+!]' "$HOME/compared"; then
    cat "$HOME/errors" >&2
    fail "The bucket $1 could not be verified."
  fi
}

upload() {
  rclone copy --stats-log-level NOTICE "$@" || fail "MinIO did not take every object. Restore again to go on."
}

restore_bucket() {
  look_in "store:$1" >/dev/null || fail "MinIO has no bucket $1, or does not know the backup's key. Run: pulumi up"
  require_a_match "$SCRATCH/data"
  mkdir -p "$SCRATCH/data"
  restore_to "$SCRATCH/data" --verify || not_restored
  upload --ignore-existing "$SCRATCH/data" "store:$1"
  compare_objects "$1"
  if [ -n "$OVERWRITE" ] && [ -s "$HOME/differing" ]; then
    upload --ignore-times --files-from-raw "$HOME/differing" "$SCRATCH/data" "store:$1"
    compare_objects "$1"
  fi
  report_kept "$HOME/differing"
}

open_repository
case $1 in
bucket/*) restore_bucket "${1#*/}" ;;
claim/*)
  if is_empty "$DATA"; then restore_top_folder; fi
  restore_files "$DATA"
  ;;
esac
