#!/usr/bin/env bash
# Sees the MPIJob through admission, start and end, and keeps its launcher's log. The next step judges that log.
. ../../shared/scripts/lib.sh
. ./kubectl.sh

job=mpijobs.kubeflow.org/$JOB
pods=training.kubeflow.org/job-name=$JOB
log=$OUT/launcher.log

# Waits at most $1 seconds for the job's state to match $2. The state is like "suspend=false Created Running".
wait_for() {
  local deadline=$((SECONDS + $1))
  local fields='suspend={.spec.runPolicy.suspend}{range .status.conditions[?(@.status=="True")]} {.type}{end}'
  while true; do
    if state=$(kube get "$job" --ignore-not-found --output="jsonpath=$fields"); then
      [[ -n $state ]] || fail "The MPIJob $JOB was deleted."
      [[ ! $state =~ $2 ]] || return 0
    fi
    ((SECONDS < deadline)) || return 1
    sleep "$POLL_SECONDS"
  done
}

describe_pods() {
  {
    kube get events --field-selector="involvedObject.name=$JOB"
    kube describe pods --selector="$pods"
  } 2>&1 | tee "$OUT/pods.txt" || true
}

# A terminated workflow runs no exit handler, so this step too gives the GPUs back when it ends.
trap 'kube delete "$job" --ignore-not-found --wait=false' EXIT
trap 'exit 143' TERM

wait_for "$OPERATOR_SECONDS" 'Created|Suspended' || {
  describe_pods
  fail "Nothing took up the MPIJob in $OPERATOR_SECONDS seconds. Is the MPI operator running?"
}

if [[ -n $QUEUE ]]; then
  echo "Waiting for Kueue to admit the job to $QUEUE."
  wait_for "$ADMISSION_SECONDS" 'suspend=(false)?( |$)' || {
    kube get workloads.kueue.x-k8s.io --output=wide || true
    describe_pods
    fail "Kueue did not admit the job to $QUEUE in $ADMISSION_SECONDS seconds."
  }
fi

echo "Waiting for the job's pods to start."
wait_for "$START_SECONDS" 'Running|Succeeded|Failed' || {
  describe_pods
  fail "The job's pods did not all start in $START_SECONDS seconds. Check the GPU quota and Scaleway's stock."
}

launcher=$(kube get pods --selector="$pods,training.kubeflow.org/job-role=launcher" --output=name | tail -n 1)
: >"$log"
kubectl --namespace "$NAMESPACE" logs --follow "$launcher" > >(tee "$log") &
streaming=$!
wait_for "$RUN_SECONDS" 'Succeeded|Failed' || true
for _ in {1..10}; do kill -0 "$streaming" 2>/dev/null && sleep 1; done
kill "$streaming" 2>/dev/null || true
# A stream can break, so the log is read once more. If the pod is gone, what was streamed remains.
if kube logs "$launcher" >"$log.whole"; then mv "$log.whole" "$log"; else rm "$log.whole"; fi

if [[ $state != *Succeeded* ]]; then
  describe_pods
  reason=$(kube get "$job" --output='jsonpath={.status.conditions[?(@.type=="Failed")].message}') || true
  printf '\n=== nccl-test: error %s\n' "The MPIJob did not succeed: ${reason:-it ran out of time}" | tee -a "$log"
fi
