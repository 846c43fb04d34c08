#!/bin/sh
# Fails unless the claim holds all the data that a run reads.
. ./lib.sh

holds_a_file() {
  for entry in "$1"/*; do
    if [ -f "$entry" ] || { [ -d "$entry" ] && holds_a_file "$entry"; }; then return 0; fi
  done
  return 1
}

for marker in "$DATA_DIR"/.loading*; do
  [ ! -e "$marker" ] ||
    fail "A copy into $CLAIM was cut short. Finish it: foxctl run load-data -p claim=$CLAIM -p prefix=$(cat "$marker")"
done
for directory in $DIRECTORIES; do
  holds_a_file "$DATA_DIR/$directory" ||
    fail "$CLAIM has no data in $directory/. Fill it: foxctl run load-data -p claim=$CLAIM -p prefix=$directory"
done
echo "$CLAIM holds: $DIRECTORIES"
