#!/bin/sh
# Copies what is new or changed under a prefix of the bucket to the same path in the claim. Nothing is deleted.
. ../../shared/scripts/lib.sh
. ../../shared/scripts/store.sh

case " $CLAIMS " in *" $CLAIM "*) ;; *) fail "claim cannot be '$CLAIM'. Choose from: $CLAIMS" ;; esac
wanted=${PREFIX%/}
case /$wanted in
  */[./-]* | *[!A-Za-z0-9_./=-]*) fail "prefix cannot be '$PREFIX'. It is a directory of $BUCKET, such as futures/2025." ;;
esac
directory=${wanted:+$wanted/}

connect
holds_objects "$directory" || fail "The bucket $BUCKET has nothing in /$directory."

# While the marker is there, runs refuse the claim.
digest=$(printf %s "$wanted" | sha256sum)
marker=$DATA_DIR/.loading-${digest%% *}
printf %s "$wanted" >"$marker"
mkdir -p "$DATA_DIR/$directory"
report=$(mktemp)
mc mirror --json --overwrite "store/$BUCKET/$directory" "$DATA_DIR/$directory" >"$report" 2>&1 ||
  fail "The copy failed: $(tail -n 3 "$report")"
# mc mirror can exit with 0 after an error.
copied=0
while read -r line; do
  case $line in
    *'"status":"error"'*) fail "The copy failed: $line" ;;
    *'"source":'*) copied=$((copied + 1)) ;;
  esac
done <"$report"
sync "$DATA_DIR"
for finished in "$DATA_DIR"/.loading-*; do
  case $(cat "$finished")/ in "$directory"*) rm "$finished" ;; esac
done
echo "$CLAIM now holds $BUCKET/$directory. Files copied: $copied."
