#!/usr/bin/env bash
# The pre-build hook. It records its call, and whether the repository's code can see the deploy key.
mkdir -p "$1"
echo "$CUDA_COMPUTE_CAP" >"$1/invalidated"
if grep -rls "BEGIN OPENSSH PRIVATE [K]EY" "$HOME/etc" "$TMPDIR" "$SOURCE_DIR"; then
  echo "The hook can read the deploy key."
  exit 1
fi
