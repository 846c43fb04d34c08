#!/bin/sh
# Says whether the binary is kept already. One that does not match its checksum is built again.
. ./lib.sh
. ./store.sh

connect
bundle=store/$BUCKET/$BUNDLE_KEY
if ! expected=$(mc cat "$bundle.sha256" 2>/dev/null); then
  kept=false message="is not built yet"
elif [ "$(mc cat "$bundle" | sha256sum)" != "$expected" ]; then
  kept=false message="is damaged, and will be built again"
else
  kept=true message="is kept: nothing to compile"
fi
printf %s "$kept" >"$OUT/kept"
echo "$BUCKET/$BUNDLE_KEY $message."
