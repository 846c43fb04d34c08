#!/usr/bin/env bash
# The MPIJob's launcher: one rank for each GPU.
. ../../shared/scripts/lib.sh
. ./collectives.sh

mapfile -t variables <<<"$RANK_ENV"
# The operator names its hostfile to Open MPI 4 only.
export PRTE_MCA_prte_default_hostfile=/etc/mpi/hostfile
mpirun=(mpirun --allow-run-as-root -np $((NODES * GPUS_PER_NODE)) --bind-to none -x PATH -x LD_LIBRARY_PATH)
for variable in "${variables[@]}"; do mpirun+=(-x "$variable"); done

command -v mpirun >/dev/null || fail "This image has no mpirun."
until answer=$(timeout 60 "${mpirun[@]}" true 2>&1); do
  ((SECONDS < START_SECONDS)) || fail "The workers did not answer in $START_SECONDS seconds: $answer"
  sleep 5
done
run_collectives "${mpirun[@]}" "{}_perf_mpi" -g 1
