#!/bin/sh
# Writes an object, reads it and removes it. Its name is the same in each run, so one that was left goes too.
set -eu
exec >"$REPORT" 2>&1

# A NetworkPolicy drops packets, and mc would go on trying.
client() {
  timeout 60 mc "$@" || {
    [ $? -ne 124 ] || echo "mc $1 had no answer for 60 seconds." >&2
    exit 1
  }
}

printf '%s\n%s\n' "$ACCESS_KEY" "$SECRET_KEY" | client alias set --api s3v4 store "$MINIO_URL" >/dev/null
echo "$CONTENT" >"$HOME/smoke"
trap 'client rm "store/$OBJECT" >/dev/null' EXIT
trap 'exit 143' TERM
client cp --quiet "$HOME/smoke" "store/$OBJECT" >/dev/null
found=$(client cat "store/$OBJECT")
if [ "$found" != "$CONTENT" ]; then
  echo "What was read is not what was written." >&2
  exit 1
fi
echo "written and read"
