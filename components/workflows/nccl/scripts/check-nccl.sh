#!/usr/bin/env bash
# Fails a run that could never work, before it wakes a GPU or pastes a parameter into the MPIJob.
. ../../shared/scripts/lib.sh
. ../../shared/scripts/parameters.sh
. ./kubectl.sh

bytes() {
  case $1 in
    *K) echo $((${1%K} << 10)) ;;
    *M) echo $((${1%M} << 20)) ;;
    *G) echo $((${1%G} << 30)) ;;
    *) echo "$1" ;;
  esac
}

check_parameters
read -r _ most_nodes most_gpus < <(grep "^$GPU_POOL " <<<"$POOLS")
((NODES <= most_nodes)) || fail "nodes is $NODES, but its max and the quota let $GPU_POOL have $most_nodes."
((GPUS_PER_NODE <= most_gpus)) || fail "gpus-per-node is $GPUS_PER_NODE, but a node of $GPU_POOL has $most_gpus."
((NODES * GPUS_PER_NODE > 1)) || fail "One GPU has nobody to talk to. Raise nodes or gpus-per-node."
(($(bytes "$MIN_BYTES") <= $(bytes "$MAX_BYTES"))) || fail "min-bytes ($MIN_BYTES) is above max-bytes ($MAX_BYTES)."

if ((NODES > 1)); then
  if [[ -n $QUEUE ]]; then
    ((ADMISSION_SECONDS <= MOST_ADMISSION_SECONDS)) ||
      fail "admission-seconds can be $MOST_ADMISSION_SECONDS at most. Raise benchmarks.nccl.kueue.admissionMinutes."
    serves localqueues.kueue.x-k8s.io || fail "The cluster has no Kueue. $NO_KUEUE"
    kube get localqueues.kueue.x-k8s.io "$QUEUE" >/dev/null || fail "The queue $QUEUE is missing. Run pulumi up."
  fi
  serves mpijobs.kubeflow.org || fail "The cluster has no MPIJobs. $NO_OPERATOR"
fi
echo "$NODES x $GPUS_PER_NODE GPUs of $GPU_POOL, messages from $MIN_BYTES to $MAX_BYTES."
