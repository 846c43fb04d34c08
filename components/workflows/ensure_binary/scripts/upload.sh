#!/bin/sh
# Argo brings the files and stores them. This only refuses to call it a success when there are none.
. ../../shared/scripts/lib.sh

[ -n "$(ls -A "$RESULTS")" ] || fail "There is nothing to upload: the artifact is empty."
echo "Storing the results in $ADDRESS."
