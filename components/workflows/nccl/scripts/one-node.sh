#!/usr/bin/env bash
# One process drives all the GPUs, with no MPI. The next step judges the log.
. ../../shared/scripts/lib.sh
. ./collectives.sh

mapfile -t variables <<<"$RANK_ENV"
run_collectives env "${variables[@]}" "{}_perf" -g "$GPUS_PER_NODE" | tee "$OUT/launcher.log"
