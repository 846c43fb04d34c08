#!/bin/sh
# Fails unless the bucket holds all the data that a run downloads.
. ./lib.sh
. ./store.sh

connect
for directory in $DIRECTORIES; do
  holds_objects "$directory/" || fail "The bucket $BUCKET has no data in $directory/. Upload it first."
done
echo "$BUCKET holds: $DIRECTORIES"
