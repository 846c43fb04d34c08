#!/bin/sh
# Copies the buckets named in the arguments to BACKUP_BUCKET. Deletions are not copied.
. ./connect.sh

connect_as_root
connect backup "$BACKUP_URL" "$BACKUP_ACCESS_KEY" "$BACKUP_SECRET_KEY"

# `mc mirror` can exit 0 after an error, so the target is probed first and the output is read.
date -u | mc pipe "backup/$BACKUP_BUCKET/last-attempt" >/dev/null
status=0
for bucket in "$@"; do
  report=$(mc mirror --json --overwrite "store/$bucket" "backup/$BACKUP_BUCKET/$bucket" 2>&1) || report="$report"'"status":"error"'
  case $report in
  *'"status":"error"'*)
    printf '%s was not copied whole:\n%s\n' "$bucket" "$report" >&2
    status=1
    ;;
  *) echo "Copied $bucket." ;;
  esac
done
exit "$status"
