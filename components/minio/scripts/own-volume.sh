#!/bin/sh
# Hands a volume that root wrote to the server's user: own-volume.sh DIRECTORY UID
#
# fsGroup is not enough, since MinIO can read only files that it owns. On a half-changed volume it reports healthy and
# lists buckets as empty, so the top directory changes last: its owner marks the work as done.
set -eu
volume=$1
owner=$2

if [ "$(stat -c %u "$volume")" = "$owner" ]; then
  exit 0
fi
echo "Changing the owner of $volume to $owner. If this is interrupted, the next start resumes it."
for entry in "$volume"/* "$volume"/.[!.]* "$volume"/..?*; do
  if [ -e "$entry" ] || [ -L "$entry" ]; then
    chown -R -h "$owner:$owner" "$entry"
  fi
done
sync
chown "$owner:$owner" "$volume"
