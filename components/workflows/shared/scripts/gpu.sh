# shellcheck shell=bash
set -o pipefail
export PATH="/usr/local/cuda/bin:$PATH"
report=$OUT/profile.nsys-rep
kernels=$OUT/profile_cuda_gpu_kern_sum.csv

# Puts the checkout and the binaries where they were built, and enters the checkout.
unpack_bundle() {
  local workspace=${SOURCE_DIR%/*}
  tar --extract --gzip --file "$BUNDLE" -C "$workspace" || fail "The kept binary is damaged. Run again to rebuild it."
  cp -R "$workspace/target/." "$CARGO_TARGET_DIR"
  cd "$SOURCE_DIR" || exit
}

# Prints the path of the bundle's `trainer` or `tests`.
executable() {
  echo "$CARGO_TARGET_DIR/$(<"${SOURCE_DIR%/*}/$1")"
}

# Runs a command with its output also in the file $1, and sets `status`.
run_logged() {
  local log=$1 started=$SECONDS job output
  shift
  status=0 stopped=false output=$(mktemp -d)/output
  mkfifo "$output"
  # Argo signals this script's whole process group, and more than once. With -m, each command has its own.
  set -m
  tee "$log" <"$output" &
  timeout --foreground --kill-after=10m "$TIMEOUT_SECONDS" "$@" >"$output" 2>&1 &
  job=$!
  set +m # Or bash would announce their end in the log.
  trap 'trap "" TERM; pass_on_stop' TERM
  wait "$job" || wait "$job" || status=$? # A signal ends the first wait.
  trap '' TERM
  wait
  set -m
  elapsed=$((SECONDS - started))
  [[ $stopped == false ]] || status=143
  ((status != 124)) || echo "error: Stopped after $TIMEOUT_SECONDS seconds." >&2
}

# On SIGTERM nsys ends the program and writes its report. One that comes while it is writing would lose the report.
pass_on_stop() {
  if [[ -z ${nsys_version:-} ]]; then
    kill -- "-$job" && stopped=true
  elif ((SECONDS - started < TIMEOUT_SECONDS)) && ! grep -aq "Generating '.*qdstrm'" "$log"; then
    kill "$job" && stopped=true
  fi || true
}

# Ends the step if the command $1 failed. 143 is kept for a drained node, which is tried again.
require_success() {
  ((status != 0)) || return 0
  [[ $stopped == false ]] || { echo "error: $1 was stopped." >&2 && exit 143; }
  echo "error: $1 failed with exit code $status." >&2
  exit $((status == 143 ? 1 : status))
}

# Sets `profiler` to the words that put a command under nsys.
use_nsys() {
  nsys_version=$(nsys --version) || fail "nsys is not in this image."
  # Without this, the summary leaves out the kernels of CUDA graphs. nsys refuses an option that is given twice.
  [[ $* == *--cuda-graph-trace=* ]] || set -- --cuda-graph-trace=node "$@"
  # shellcheck disable=SC2034
  profiler=(nsys profile --output="$report" --force-overwrite=true --wait=primary "$@" --)
}

# Writes the summary of the kernels beside the report. nsys exits with 0 whether or not it finds any.
summarise_profile() {
  [[ -s $report ]] || return 0
  nsys stats --quiet --report=cuda_gpu_kern_sum --format=csv --force-export=true --sqlite="$(mktemp -d)/export.sqlite" \
    --output="$OUT/profile" "$report" >/dev/null || true
  if [[ -s $kernels ]]; then head -n 11 "$kernels" | cut -c1-200; else rm -f "$kernels"; fi
}

require_profile() {
  [[ -s $report ]] || fail "nsys wrote no report. $*"
  [[ -s $kernels || $REQUIRE_KERNELS == false ]] || fail "No CUDA kernel ran while nsys was recording."
}

# Prints JSON that says what ran, on what, and how it ended. The arguments are more names and values.
facts() {
  local gpu
  gpu=$(nvidia-smi --query-gpu=name --format=csv,noheader 2>/dev/null | head -n 1) || gpu=unknown
  set -- workflow "$WORKFLOW" commit "$COMMIT" pool "$GPU_POOL" gpu "$gpu" computeCapability "$CUDA_COMPUTE_CAP" \
    nsys "${nsys_version:-}" "$@"
  echo "{"
  printf '  "%s": "%s",\n' "${@//[\"\\[:cntrl:]]/ }"
  printf '  "seconds": %d,\n  "exitCode": %d\n}\n' "$elapsed" "$status"
}
