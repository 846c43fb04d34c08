#!/bin/sh
# Uses the scratch volume, and shows the GPU if the pod asked for one. foxctl judges the report.
set -eu
exec >"$REPORT" 2>&1

if [ -n "${WITH_GPU:-}" ]; then
  shown=$(nvidia-smi 2>&1) || printf 'nvidia-smi failed: '
  echo "$shown" | head -n 4
fi
echo "$CONTENT" >"$SCRATCH/smoke"
sync "$SCRATCH/smoke"
read -r found <"$SCRATCH/smoke"
[ "$found" = "$CONTENT" ]
echo "written and read"
